"""Submitting, following and directing jobs. Other subjects are imported when first used, so commands start quickly."""

from __future__ import annotations

import asyncio
import pkgutil
import time
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast, overload

import httpx
from pydantic import BaseModel

from perdure import attachments
from perdure.client.connection import CheckLike, Connection, as_checks, checked, persist, route
from perdure.errors import Unavailable, Unfinished
from perdure.schema.base import Page, validated
from perdure.schema.deltas import Delta
from perdure.schema.jobs import BudgetChange, ItemSpec, Job, JobSpec, Rejection, Status, Steering, Stepping
from perdure.schema.models import ModelChange
from perdure.settings import load_settings

if TYPE_CHECKING:
    from perdure.client.access import Secrets, Tokens
    from perdure.client.agents import Agents
    from perdure.client.approvals import Approvals
    from perdure.client.branches import Branches
    from perdure.client.conversations import Conversations
    from perdure.client.extensions import Extensions
    from perdure.client.lab import Lab
    from perdure.client.learning import Learning
    from perdure.client.lore import Rules
    from perdure.client.memories import Collections, Memories
    from perdure.client.proposals import Proposals
    from perdure.client.roles import Roles
    from perdure.client.schedules import Schedules
    from perdure.client.teams import Teams
    from perdure.client.tools import Tools
    from perdure.client.webhooks import Hooks, Notifiers
    from perdure.journal.entries import Entry
    from perdure.schema.access import AuditRecord
    from perdure.schema.agents import Worker
    from perdure.schema.examples import Example
    from perdure.schema.queries import Answer

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class _Part(Generic[T]):
    """An attribute that makes the class `MODULE:NAME` of this package, on the client's connection."""

    def __init__(self, name: str) -> None:
        self._name = f"perdure.client.{name}"

    def __get__(self, client: Client | None, owner: type) -> T:
        return cast(T, pkgutil.resolve_name(self._name)(client.connection) if client else self)


class Client:
    """With no arguments, finds the service as the `perdure` command does.

    `wait`, `run` and `events` ride out an outage of up to `patience` seconds, such as a restart of the service.
    """

    agents: _Part[Agents] = _Part("agents:Agents")
    approvals: _Part[Approvals] = _Part("approvals:Approvals")
    branches: _Part[Branches] = _Part("branches:Branches")
    collections: _Part[Collections] = _Part("memories:Collections")
    conversations: _Part[Conversations] = _Part("conversations:Conversations")
    extensions: _Part[Extensions] = _Part("extensions:Extensions")
    hooks: _Part[Hooks] = _Part("webhooks:Hooks")
    lab: _Part[Lab] = _Part("lab:Lab")
    lore: _Part[Rules] = _Part("lore:Rules")
    notifiers: _Part[Notifiers] = _Part("webhooks:Notifiers")
    proposals: _Part[Proposals] = _Part("proposals:Proposals")
    roles: _Part[Roles] = _Part("roles:Roles")
    schedules: _Part[Schedules] = _Part("schedules:Schedules")
    secrets: _Part[Secrets] = _Part("access:Secrets")
    teams: _Part[Teams] = _Part("teams:Teams")
    tokens: _Part[Tokens] = _Part("access:Tokens")
    tools: _Part[Tools] = _Part("tools:Tools")

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        patience: float = 300,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self.connection = Connection(load_settings(url=url, token=token), transport, patience)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self.connection.http.aclose()

    def memories(self, agent: str = "default") -> Memories:
        from perdure.client.memories import Memories

        return Memories(self.connection, ("agents", agent))

    def learning(self, agent: str = "default") -> Learning:
        from perdure.client.learning import Learning

        return Learning(self.connection, agent)

    async def query(self, sql: str, **limits: float) -> Answer:
        """One SELECT over the views. `limits` are `limit`, in rows, and `seconds`."""
        from perdure.schema.queries import Answer, Query

        return await self.connection.call(Answer, "POST", route("query"), validated(Query, {"sql": sql} | limits))

    async def submit(
        self,
        goal: str | JobSpec,
        *,
        checks: Sequence[CheckLike] = (),
        workspace: str | Path | None = None,
        attach: Sequence[str | Path] = (),
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> Job:
        """`fields` are those of `JobSpec`. A request whose answer is lost is sent again, and makes one job."""
        given: dict[str, Any] = dict(goal) if isinstance(goal, JobSpec) else {"goal": goal}
        given["checks"] = [*given.get("checks", []), *as_checks(checks)]
        if workspace is not None:
            given["workspace"] = str(Path(workspace).absolute())
        spec = validated(JobSpec, given | fields)
        if not attach:
            return await self.connection.create(Job, route("jobs"), spec, idempotency_key)
        files = attachments.read(attach)
        return await self.connection.create(Job, attachments.UPLOAD_PATH, spec, idempotency_key, files)

    @overload
    async def run(self, goal: str | JobSpec, *, output: None = None, **fields: Any) -> Job: ...
    @overload
    async def run(self, goal: str | JobSpec, *, output: type[M], **fields: Any) -> M: ...

    async def run(self, goal: str | JobSpec, *, output: type[M] | None = None, **fields: Any) -> Job | M:
        """`submit`, then `wait`. Given `output`, the job must end with an instance of it, which is returned."""
        if output:
            fields["checks"] = [*fields.get("checks", ()), {"kind": "output", "schema": output.model_json_schema()}]
        job = await self.wait((await self.submit(goal, **fields)).id)
        if output is None:
            return job
        if job.outcome != "verified":
            raise Unfinished(job)
        return output.model_validate(job.output)

    async def job(self, job: str, *, wait: float = 0) -> Job:
        return await self.connection.call(Job, "GET", route("jobs", job), wait=wait or None)

    async def wait(self, job: str, timeout: float | None = None) -> Job:
        """The job once it is paused, blocked or ended; or as it is when `timeout` seconds have passed."""
        deadline = float("inf") if timeout is None else time.monotonic() + timeout

        async def look() -> Job:
            return await self.job(job, wait=min(max(deadline - time.monotonic(), 0), 60))

        while True:
            found = await persist(look, self.connection.patience)
            if found.settled or time.monotonic() >= deadline:
                return found

    def jobs(self, *, agent: str | None = None, status: Status | None = None, page: int = 100) -> AsyncIterator[Job]:
        """Newest first."""
        return self.connection.pages(Page[Job], route("jobs"), agent=agent, status=status, limit=page)

    async def holder(self, workspace: str | Path) -> Job | None:
        """The unfinished job that a new one in this folder would wait for."""
        found = await self.connection.call(Page[Job], "GET", route("jobs"), holding=str(Path(workspace).resolve()))
        return next(iter(found.items), None)

    async def examples(self, job: str) -> list[Example]:
        """The job as a training set."""
        from perdure.schema.examples import Example

        return (await self.connection.call(Page[Example], "GET", route("jobs", job, "examples"))).items

    def journal(self, job: str, *, after: int = 0) -> AsyncIterator[Entry]:
        from perdure.journal.entries import Entry

        return self.connection.pages(Page[Entry], route("jobs", job, "journal"), cursor=after)

    @overload
    def events(self, job: str, *, after: int = 0) -> AsyncIterator[Entry]: ...
    @overload
    def events(self, job: str, *, after: int = 0, deltas: bool) -> AsyncIterator[Entry | Delta]: ...

    async def events(self, job: str, *, after: int = 0, deltas: bool = False) -> AsyncIterator[Entry | Delta]:
        """Each entry once, as it is committed, until the job ends. With `deltas`, the model's words as they come."""
        heard = (-1, -1, -1)
        while True:
            try:
                async for event in self._stream(job, after, deltas):
                    if not isinstance(event, Delta):
                        after = event.seq
                        yield event
                    elif (*event.call, event.index) > heard:  # A new connection begins the draft again.
                        heard = (*event.call, event.index)
                        yield event
            except Unavailable:
                await asyncio.sleep(0.5)
            found = await persist(lambda: self.job(job), self.connection.patience)
            if found.ended_at and after >= found.entries:
                return

    async def _stream(self, job: str, after: int, deltas: bool) -> AsyncIterator[Entry | Delta]:
        from perdure.journal.entries import ENTRY

        path, headers = route("jobs", job, "events"), {"Last-Event-ID": str(after)}
        with self.connection.reaching():
            async with self.connection.http.stream("GET", path, headers=headers, params={"deltas": deltas}) as response:
                if not response.is_success:
                    await response.aread()
                async for line in checked(response).aiter_lines():
                    if line.startswith("event: "):
                        read = Delta.model_validate_json if line == "event: delta" else ENTRY.validate_json
                    elif line.startswith("data: "):
                        yield read(line.removeprefix("data: "))

    async def pause(self, job: str) -> Job:
        return await self._post(job, "pause")

    async def resume(self, job: str) -> Job:
        return await self._post(job, "resume")

    async def step(self, job: str, *, decide: bool = False) -> Job:
        return await self._post(job, "step", Stepping(decide=decide))

    async def reject(self, job: str, reason: str | None = None) -> Job:
        return await self._post(job, "reject", validated(Rejection, {"reason": reason}))

    async def inject(self, job: str, text: str) -> Job:
        return await self._post(job, "inject", validated(Steering, {"text": text}))

    async def cancel(self, job: str) -> Job:
        return await self._post(job, "cancel")

    async def delete(self, job: str) -> None:
        """Only a job that has ended."""
        await self.connection.send("DELETE", route("jobs", job))

    async def compact(self, job: str) -> Job:
        return await self._post(job, "compact")

    async def steer(self, job: str, text: str) -> Job:
        return await self._post(job, "steer", validated(Steering, {"text": text}))

    async def set_model(self, job: str, model: str) -> Job:
        return await self._post(job, "model", validated(ModelChange, {"model": model}))

    async def set_budget(self, job: str, **parts: float | None) -> Job:
        return await self._post(job, "budget", validated(BudgetChange, parts))

    async def add_item(self, job: str, title: str, checks: Sequence[CheckLike], due: datetime | None = None) -> Job:
        item = validated(ItemSpec, {"title": title, "checks": as_checks(checks), "due": due})
        return await self._post(job, "items", item)

    async def _post(self, job: str, action: str, body: BaseModel | None = None) -> Job:
        return await self.connection.call(Job, "POST", route("jobs", job, action), body)

    async def stop_all(self) -> list[str]:
        """Pause every unfinished job, and give their ids."""
        return (await self.connection.call(Page[str], "POST", route("stop-all"))).items

    async def sign_in_link(self, job: str | None = None) -> str:
        """It signs one browser in to the console, once, with this client's token."""
        from perdure.schema.access import SignInLink

        page = f"&to=/jobs/{(await self.job(job)).id}" if job else ""
        link = await self.connection.call(SignInLink, "POST", route("sign-in-links"))
        return self.connection.url + link.path + page

    async def workers(self) -> list[Worker]:
        from perdure.schema.agents import Worker

        return (await self.connection.call(Page[Worker], "GET", route("workers"))).items

    def audit(self, *, subject: str | None = None) -> AsyncIterator[AuditRecord]:
        from perdure.schema.access import AuditRecord

        return self.connection.pages(Page[AuditRecord], route("audit"), subject=subject)

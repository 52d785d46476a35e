"""What a strategy can do. It is run from its top whenever the team's job wakes, and no step of it happens twice."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from perdure import checks
from perdure.branches import saving
from perdure.journal.entries import Stage
from perdure.journal.messages import Tidings
from perdure.prompts import prompt
from perdure.run import Halt, Run
from perdure.schema.checks import HumanCheck, OutputCheck
from perdure.schema.jobs import Job, Lineup
from perdure.store import family, jobs
from perdure.teams import children
from perdure.teams.ledger import Ledger
from perdure.teams.news import warning_from

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

MOST_JOBS = 1000


class Team:
    def __init__(self, run: Run, lineup: Lineup, started: dict[str, Job]) -> None:
        self.run, self.lineup, self.members = run, lineup, lineup.members
        self.ledger = Ledger(run.lease.database, run.runtime.vault, run.lease.job)
        self.started = started

    @classmethod
    async def of(cls, run: Run, lineup: Lineup) -> "Team":
        await checks.record(run.scene())
        return cls(run, lineup, await family.children(run.lease.database, run.lease.job))

    async def once(self, key: str, step: Callable[[], Awaitable[T]]) -> T:
        """The step's value must be JSON. A step that a crash interrupts is taken again."""
        if key not in self.run.facts.kin.stages:
            self.run.add(Stage(key=key, value=await step()))
            await self.run.commit()
        value: T = self.run.facts.kin.stages[key]
        return value

    async def assign(
        self,
        key: str,
        member: str,
        part: str,
        *,
        told: Mapping[str, str] = {},
        answer: type[BaseModel] | None = None,
        finishing: bool = False,
        after: Job | None = None,
        **values: Any,
    ) -> Job:
        """The member's job for this `part`, in a copy of the team's files or of those that the job `after` left.

        What it is `told` is data. A `finishing` job has the team's own checks; another may have to give an `answer`.
        """
        if key not in self.started:
            run, goal = self.run, self.run.facts.job.goal
            fields: dict[str, Any] = {"agent": member, "goal": f"{goal}\n\n{prompt(f'part_{part}', **values)}"}
            if answer:
                fields["checks"] = [OutputCheck(json_schema=answer.model_json_schema())]
            elif finishing:
                fields |= _judged_as(run)
            files = after and await children.files_of(run, after.id)
            briefing = [Tidings(by="team", about=about, data=data) for about, data in told.items() if data]
            child = await children.start(
                run,
                key,
                files.ended if files else await self.files(),
                most=MOST_JOBS,
                briefing=[*briefing, *await self._warnings()],
                source=after.id if after and files else None,
                teammates=self.members,
                **fields,
            )
            self.started[key] = await jobs.get(run.lease.database, child)
        return self.started[key]

    async def ask(self, key: str, member: str, part: str, **more: Any) -> Job:
        """`assign`, and wait for the job to end."""
        job = await self.assign(key, member, part, **more)
        await self.wait(job)
        return job

    async def wait(self, *awaited: Job, until: datetime | None = None) -> None:
        await children.wait_for(self.run, awaited, until)

    async def take_in(self, job: Job) -> str:
        """Merge a member's files into the team's. Gives what is in conflict, if they could not be."""

        async def merge() -> str:
            _, conflict = await children.take_in(self.run, job)
            await saving.save(self.run)
            return conflict

        return await self.once(f"merge {job.id}", merge)

    async def conclude(self, job: Job) -> str:
        """Make a member's files and result the team's."""
        if job.status != "done":
            raise Halt(status="failed", detail=f"the job {job.id} of {job.agent} is {job.status}: {job.detail}")
        if conflict := await self.take_in(job):
            cause = conflict.partition("\n")[0]
            raise Halt(status="failed", detail=f"the files of job {job.id} could not be merged. {cause}")
        return job.result or ""

    async def files(self) -> str:
        if commit := await saving.save(self.run):
            return commit
        raise Halt(status="failed", detail=f"members need a copy of the files. {self.run.facts.trail.snapshot_trouble}")

    async def _warnings(self) -> list[Tidings]:
        return [warning_from(entry) for entry in await self.ledger.read() if entry.kind == "warning"][-20:]


def answer_of(job: Job, answer: type[M]) -> M | None:
    try:
        return answer.model_validate(job.output)
    except ValidationError:
        return None


def _judged_as(run: Run) -> dict[str, Any]:
    """The team's checks and items, but for a person's sign-off, which is asked once and of the team."""
    agenda = run.facts.agenda
    items = [{"title": item.title, "checks": [c for c in item.checks if c.kind != "human"]} for item in agenda.items]
    return {
        "checks": [check for check in agenda.checks.values() if not isinstance(check, HumanCheck)],
        "items": [item for item in items if item["checks"]],
    }

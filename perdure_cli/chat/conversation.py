"""The job behind a chat: finding it, making it at the first need, and speaking to it."""

import asyncio
import re
from pathlib import Path
from typing import Any

from perdure.client import Client
from perdure.errors import Conflict, Invalid, NotFound
from perdure.schema.base import validated
from perdure.schema.jobs import Job, JobSpec
from perdure.text import shorten
from perdure_cli.common import remark
from perdure_cli.job_options import from_this_shell
from perdure_cli.summary import state_of, ways_on

ENDING_SECONDS = 30
_IMAGE = r"\.(?:png|jpe?g|gif|webp)"
_PATHS = re.compile(
    rf"""["'`]([^"'`\n]{{1,1000}}{_IMAGE})["'`]|(?<!\S)[@(]?((?:\\ |\S){{1,1000}}{_IMAGE})(?![\w/])""", re.IGNORECASE
)


class Conversation:
    def __init__(self, client: Client, folder: Path, fields: dict[str, Any], images: list[Path]) -> None:
        self.client, self.folder, self.fields = client, folder, fields
        self.images = images
        """Those that go with the next message."""
        self.job: Job | None = None
        self.moved = asyncio.Event()
        """Set when `job` becomes another job."""

    @property
    def agent(self) -> str:
        return self.job.agent if self.job else str(self.fields.get("agent", "default"))

    async def find(self, named: str | None, *, resume: bool, new: bool, by_itself: bool) -> None:
        """Take up the conversation that was asked for or, if `by_itself`, the one that holds the folder."""
        validated(JobSpec, {"goal": "any", **self.fields})
        if not self.folder.is_dir():
            raise Invalid(f"there is no folder {self.folder}", "workspace")
        found = await (self.client.job(named) if named else self.client.holder(self.folder))
        if found is None:
            if resume:
                raise NotFound(f"{self.folder} has no conversation to go on with; `perdure chat` begins one")
        elif found.ended_at:
            raise Conflict(f"job {found.id} has ended; `perdure fork {found.id}` goes on from it in a new folder")
        elif found.conversation and new and found.workspace == str(self.folder):
            await self.end(found.id)
            remark(f"Conversation {found.id} is ended.")
        elif found.conversation and (resume or (by_itself and found.workspace == str(self.folder))):
            await self._take_up(found)
        else:
            raise Conflict(f"job {found.id} ({state_of(found)}) holds {found.workspace}. {ways_on(found)}")

    async def _take_up(self, job: Job) -> None:
        if fixed := [name for name in self.fields if name not in ("model", "budget")]:
            flag = fixed[0].replace("_", "-").removesuffix("s")
            raise Invalid(f"conversation {job.id} has begun, so --{flag} cannot change; --new begins another")
        if model := self.fields.get("model"):
            job = await self.client.set_model(job.id, model)
        if budget := self.fields.get("budget"):
            job = await self.client.set_budget(job.id, **budget)
        self.move_to(job)

    def move_to(self, job: Job) -> None:
        self.job, self.folder = job, Path(job.workspace)
        self.moved.set()

    async def id(self, subject: str = "") -> str:
        """The job's, which is made now if there is none."""
        if self.job is None:
            goal = shorten(subject, 200) or f"A conversation in {self.folder}"
            spec = validated(
                JobSpec, {"goal": goal, "workspace": str(self.folder), "conversation": True, **self.fields}
            )
            self.move_to(await self.client.submit(spec, **await from_this_shell(self.client, spec)))
        assert self.job
        return self.job.id

    @property
    def begun(self) -> str:
        """The job's id, for what makes no sense before there is one."""
        if self.job is None:
            raise Invalid("the conversation has not begun; say something first")
        return self.job.id

    async def say(self, text: str, typed: str | None = None) -> Job:
        """Images are looked for only in what was `typed`: a pasted log should not send the files that it names."""
        images = list(dict.fromkeys([*self.images, *images_in(text if typed is None else typed, self.folder)]))
        self.images = []
        job = await self.client.conversations.say(await self.id(text), text, images)
        return await self.go_on(job)

    async def go_on(self, job: Job) -> Job:
        self.job = await self.client.resume(job.id) if job.status == "paused" else job
        return self.job

    async def end(self, job: str) -> None:
        await self.client.conversations.end(job)
        await self.client.wait(job, ENDING_SECONDS)


def images_in(text: str, folder: Path) -> list[Path]:
    """The image files that a message names: bare, quoted, or as a terminal writes one that is dropped on it."""
    found = []
    for quoted, bare in _PATHS.findall(text):
        try:
            if (path := folder / Path(quoted or bare.replace("\\ ", " ")).expanduser()).is_file():
                found.append(path)
        except (OSError, RuntimeError):  # It only looked like a path.
            continue
    return found

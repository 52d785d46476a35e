"""A job's snapshots, from outside its runner."""

import asyncio
import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perdure.errors import Conflict
from perdure.text import clean_json
from perdure.workspace.runner import Refused
from perdure.workspace.runner.shadow.git import Repository
from perdure.workspace.runner_client import python_for

GIT = shutil.which("git", path=os.defpath) or shutil.which("git") or "git"
"""The system's if there is one: the service's PATH may lead into a workspace."""


@dataclass(frozen=True)
class Snapshots:
    job: str
    workspace: Path
    repository: Path

    @staticmethod
    def place(job_folder: Path, shadow: str) -> Path:
        return job_folder.parent.parent / "shadow" / shadow

    @property
    def address(self) -> list[str]:
        """For the runner."""
        return [GIT, str(self.repository), self.job]

    async def errand(self, name: str, **arguments: Any) -> dict[str, Any]:
        """One of the functions in `runner.shadow.errands`."""
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *python_for("shadow.errands", "main()"), stdin=pipe, stdout=pipe, cwd="/", env={}
        )
        order = [name, GIT, str(self.repository), str(self.workspace), self.job, arguments]
        answer: dict[str, Any] = clean_json(json.loads((await process.communicate(json.dumps(order).encode()))[0]))
        if "refused" in answer:
            raise Conflict(answer["refused"])
        return answer

    def file(self, commit: str | None, path: str) -> bytes:
        """Empty if the snapshot lacks it."""
        if commit:
            with suppress(Refused):
                return Repository(GIT, self.repository).run("cat-file", "blob", f"{commit}:{path}")
        return b""

    async def git(self, *arguments: str, given: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
        try:
            return await asyncio.to_thread(Repository(GIT, self.repository).run, *arguments, given=given, env=env)
        except Refused as refusal:
            raise Conflict(f"the snapshots of job {self.job} cannot be read: {refusal}") from None

"""A job's workspace and sandbox, and a short way to call tools in it."""

import asyncio
import subprocess
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from perdure.tools.base import Context
from perdure.tools.shell import bash
from perdure.workspace import Workspace


class Job:
    def __init__(self, root, home, bwrap, **options):
        self.root, self.home, self.bwrap, self.options = root, home, bwrap, options
        self.folder = home / "jobs" / (uuid.uuid4().hex * 4)  # Longer than a socket's path may be.
        self.folder.mkdir(parents=True)
        root.mkdir(parents=True, exist_ok=True)

    @property
    def workspace(self):
        """A new one each time, as each attempt of a worker has."""
        return Workspace(self.root, self.folder, bwrap=self.bwrap, home=self.home, **self.options)

    async def call(self, tool, key=None, context=None, **arguments):
        given = {"since": datetime.now(UTC)} | (context or {})
        return await tool.run(Context(key or uuid.uuid4().hex, self.workspace, **given), tool.arguments(**arguments))

    async def sh(self, command, **arguments):
        return await self.call(bash, command=command, **arguments)

    async def out(self, command):
        result = await self.sh(command)
        assert result.ok, result.text
        return result.text.removesuffix("[exit code 0]").strip()

    def runners(self):
        """The runner and its proxy."""
        return [p for p in psutil.process_iter(["cmdline"]) if str(self.folder) in (p.info["cmdline"] or [])]

    async def crash(self):
        for runner in self.runners():
            runner.kill()
        await until(lambda: not self.runners())

    def worker(self, code):
        """Another process, in a group of its own, that awaits `code` with this job as `job`."""
        script = (
            "import asyncio; from pathlib import Path; from tests.workspace.conftest import Job\n"
            f"job = Job.__new__(Job); job.__dict__ = {self.__dict__!r}\n"
            f"asyncio.run({code})"
        ).replace("PosixPath", "Path")
        return subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[2], start_new_session=True)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def sleeper():
    """A command that never ends, and a function that says whether it is running."""
    mark = str(uuid.uuid4().int)[:8]
    return f"sleep {mark}", lambda: any(p.info["cmdline"] == ["sleep", mark] for p in psutil.process_iter(["cmdline"]))


def gate(name="go"):
    return f"until [ -e {name} ]; do sleep 0.01; done"


@pytest.fixture
async def make_job(tmp_path, programs):
    jobs = []

    def make(root=tmp_path / "project", home=tmp_path / "service", bwrap=programs.bwrap, path="/usr/bin:/bin", **more):
        jobs.append(Job(root, home, bwrap, path=path, **more))
        return jobs[-1]

    yield make
    for job in jobs:
        await job.workspace.close()
        log = job.folder / "runner.log"
        assert not log.exists() or not log.read_text()


@pytest.fixture
def job(make_job):
    return make_job()


@pytest.fixture(params=["bubblewrap", "none"])
def any_job(request, make_job):
    return make_job() if request.param == "bubblewrap" else make_job(bwrap=None)

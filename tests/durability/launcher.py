"""A real worker that has a tool of each repeat class, and holds jobs at chosen instants so that a test can kill it.

`python -m tests.durability.launcher PLAN`, where PLAN is a JSON file that maps jobs to instants. A job that gets to
its instant stays there until SIGUSR1. Beside the plan, `JOB.held` and `JOB.left` say how far its attempt has come.
"""

import asyncio
import json
import signal
import sys
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import workers.worker
from perdure.models.claude import Claude
from perdure.runtime import Runtime
from perdure.schema.checks import FileExistsCheck
from perdure.settings import load_settings
from perdure.store.journal import Lease
from perdure.tools import catalog
from perdure.tools.base import Context, Tool, tool
from perdure_cli.service.parts import run_part

job = ContextVar("job", default=None)


def _append(context, line):
    with (context.workspace.root / "effects").open("a") as effects:
        print(line, file=effects)
    return "sent"


@tool("unsafe")
async def send(context: Context):
    """Has an effect that nothing can look for."""
    return _append(context, "x")


@tool("probed", lambda _: FileExistsCheck(path="effects"))
async def post(context: Context):
    """Has an effect that can be looked for."""
    return _append(context, "x")


@tool("idempotent")
async def charge(context: Context):
    """Stands for an outside system that takes each key once."""
    with suppress(FileExistsError):
        (context.workspace.root / context.key).touch(exist_ok=False)
        _append(context, "x")
    return "sent"


class Holds:
    def __init__(self, plan):
        self._folder, self._instants = plan.parent, json.loads(plan.read_text())
        self.released = asyncio.Event()

    def around(self, owner, method, name):
        real = getattr(owner, method)

        async def wrapped(*arguments, **keywords):
            await self._reach(f"before {name(*arguments)}")
            result = await real(*arguments, **keywords)
            await self._reach(f"after {name(*arguments)}")
            return result

        setattr(owner, method, wrapped)

    def follow_attempts(self):
        real = Runtime.take_up

        @asynccontextmanager
        async def take_up(runtime, taken, *arguments):
            job.set(taken)
            try:
                async with real(runtime, taken, *arguments) as run:
                    yield run
            finally:
                if self.released.is_set():
                    (self._folder / f"{taken}.left").touch()

        Runtime.take_up = take_up

    async def _reach(self, instant):
        if self._instants.get(job.get()) == instant:
            del self._instants[job.get()]
            (self._folder / f"{job.get()}.held").touch()
            # Deaf to Temporal's cancellation, as a worker is until its first heartbeat after a freeze.
            while not self.released.is_set():
                with suppress(asyncio.CancelledError):
                    await self.released.wait()


def commit_of(lease, links, view):
    kinds = {link.kind for link in links} | {view.status}
    return next((f"{kind} commit" for kind in ("start", "decide", "intent", "act", "done") if kind in kinds), "")


async def serve(settings, stop):
    holds = Holds(Path(sys.argv[1]))
    holds.follow_attempts()
    holds.around(Lease, "append", commit_of)
    holds.around(Claude, "reply", lambda *_: "model")
    holds.around(Tool, "run", lambda *_: "tool")
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, holds.released.set)
    catalog._ALWAYS += (send, post, charge)
    await workers.worker.run_worker(settings, stop)


if __name__ == "__main__":
    run_part(serve, load_settings())

"""The demonstration itself, in a throwaway home."""

import asyncio
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from perdure.client import Client
from perdure.errors import PerdureError
from perdure.home import Home
from perdure.journal.entries import Decide
from perdure.schema.jobs import Job
from perdure.settings import load_settings
from perdure_cli.common import with_client
from perdure_cli.progress import follow
from perdure_cli.service.background import ensure_service
from perdure_cli.service.stack import shut_down
from perdure_cli.summary import summary

HERE = Path(__file__).parent
GOAL = "Fix median() so that the tests pass."
CHECK = "python3 -m unittest"
KEPT_SETTINGS = ("PERDURE_PROGRAMS", "PERDURE_SANDBOX")


def run_show() -> None:
    print(
        "The model in this demonstration is scripted, so it needs no key and costs nothing.\n"
        "All else is real: Postgres, Temporal, the sandbox, the check and the crash.\n",
        flush=True,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="perdure-demo-", ignore_cleanup_errors=True) as scratch:
        for name in [name for name in os.environ if name.startswith("PERDURE_") and name not in KEPT_SETTINGS]:
            del os.environ[name]
        os.environ["PERDURE_HOME"] = str(Path(scratch, "home"))
        settings = load_settings()
        try:
            ensure_service(settings)
            addresses = Home(settings).addresses()
            assert addresses is not None
            print(f"Temporal Web UI: {addresses.temporal_ui_url}\nGoal: {GOAL}\nCheck: {CHECK}\n", flush=True)
            _show_job(_project(Path(scratch)))
            if sys.stdin.isatty() and sys.stdout.isatty():
                with suppress(EOFError, KeyboardInterrupt):
                    input(f"\nThe job is at {addresses.temporal_ui_url} until you press Enter. ")
        finally:
            shut_down(settings)


def _project(scratch: Path) -> Path:
    project = scratch / "project"
    project.mkdir()
    for file in (HERE / "project").iterdir():
        (project / file.stem).write_bytes(file.read_bytes())
    return project


def _show_job(project: Path) -> None:
    job, replies = with_client(lambda client: _crash_and_finish(client, project))
    print("\n" + "\n".join(summary(job)))
    if job.outcome != "verified":
        raise PerdureError("the demonstration did not end verified; `perdure doctor` may say why")
    lines = len((project / "CHANGES").read_text().splitlines())
    print(f"\nThe crash cost nothing: {replies} model replies for {job.cycles} cycles, and CHANGES has {lines} line.")
    command = "perdure" if Path(sys.argv[0]).name != "perdure" or _on_path() else Path(sys.argv[0]).absolute()
    print("\nFor a real goal, in your own project:\n")
    print(f'  ANTHROPIC_API_KEY=… {command} run "fix the bug" --check "{CHECK}"')


def _on_path() -> bool:
    return str(Path(sys.argv[0]).absolute().parent) in os.get_exec_path()


async def _crash_and_finish(client: Client, project: Path) -> tuple[Job, int]:
    model = f"scripted:{HERE / 'script.yaml'}"
    job = await client.submit(GOAL, checks=[CHECK], workspace=project, model=model, path=os.environ.get("PATH"))
    crash = asyncio.create_task(_kill_worker_mid_command(client, project / "CHANGES"))
    job = await follow(client, job)
    crash.cancel()
    return job, sum([isinstance(entry, Decide) async for entry in client.journal(job.id)])


async def _kill_worker_mid_command(client: Client, effect: Path) -> None:
    while not effect.exists():
        await asyncio.sleep(0.1)
    await asyncio.sleep(0.5)
    for worker in await client.workers():
        os.kill(worker.pid, signal.SIGKILL)
        print(f"     >>> kill -9 {worker.pid}: the worker is killed in the middle of that command.", file=sys.stderr)
        print("     >>> A new one will find the command where it was left.", file=sys.stderr, flush=True)

"""What checking costs beyond the command, in workspaces of 20,000 files. `python -m benchmarks.checking`"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from perdure import checks
from perdure.schema.checks import CommandCheck
from perdure.settings import Settings
from perdure.workspace import Workspace
from tests.checks.projects import make_environment
from workers.embedded.programs import ensure_programs

ROUNDS = 5
CHECK = CommandCheck(command="true || pytest -q")
"""It is guarded as pytest is, and takes no time."""
SHAPES = {
    "mostly packages": {"installed": 17_000, "src": 2_000, "tests": 500},
    "mostly source": {"installed": 2_000, "src": 16_000, "tests": 1_500},
    "mostly tests": {"installed": 2_000, "src": 2_000, "tests": 15_500},
}


def lay_out(root, shape):
    (site,) = make_environment(root / ".venv").glob("lib/python*/site-packages")
    for part, count in shape.items():
        for number in range(count):
            folder = (site if part == "installed" else root / part) / f"package{number // 200}/part{number // 20}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"module{number}.py").write_text(f"def test_{number}():\n    assert {number}\n" * 50)
    return sum(path.is_file() for path in root.rglob("*"))


async def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    await work
    return time.perf_counter() - wall, time.process_time() - cpu


async def measure(name, shape, home):
    root, folder = home / "project", home / "service/jobs/a"
    folder.mkdir(parents=True)
    files = lay_out(root, shape)
    bwrap, path = ensure_programs(Settings()).bwrap, f"{root}/.venv/bin:/usr/bin:/bin"
    workspace = Workspace(root, folder, bwrap=bwrap, home=home / "service", path=path)
    scene = checks.Scene(workspace, checks=[CHECK])

    async def examine():
        assert (await checks.examine({"1": CHECK}, scene)).findings["1"].passed

    async def report(what, make, rounds=ROUNDS):
        wall, cpu = map(statistics.median, zip(*[await timed(make()) for _ in range(rounds)], strict=True))
        print(f"  {what:<28}{1000 * wall:9.2f} ms{1000 * cpu:9.2f} ms of the worker's CPU")

    print(f"{name}, {files:,} files")
    try:
        await workspace.running("")
        await report("record, once", lambda: checks.record(scene), rounds=1)
        await report("record, again", lambda: checks.record(scene))
        await report("examine, tests untouched", examine)
        (root / "tests/test_new.py").write_text("def test_new(): pass\n")
        with (root / "tests/package0/part0/module0.py").open("a") as tests:
            tests.write("def test_more(): pass\n")
        await report("examine, tests added", examine)
    finally:
        await workspace.close()


if __name__ == "__main__":
    for name, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as home:
            asyncio.run(measure(name, shape, Path(home).resolve()))

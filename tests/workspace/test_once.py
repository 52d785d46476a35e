"""No side effect happens twice, whatever is killed."""

import asyncio
import hashlib
import os
import shutil
import signal

import pytest

from perdure.errors import ToolError
from perdure.tools.files import edit, write
from perdure.workspace import runner_client
from perdure.workspace.runner.claims import Claim, call_id
from tests.workspace.conftest import gate, sleeper, until


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGTERM])
async def test_a_command_outlives_its_worker_and_is_reattached(job, blow):
    command = f"echo once >> effects; echo before; {gate()}; echo after; exit 7"
    worker = job.worker(f"job.sh({command!r}, key='k')")
    await until((job.root / "effects").exists)
    os.killpg(worker.pid, blow)
    worker.wait()
    (job.root / "go").touch()
    for _ in range(2):
        assert (await job.sh(command, key="k")).text == "before\nafter\n[exit code 7]"
        await job.workspace.stop()
    assert (job.root / "effects").read_text() == "once\n"


async def test_a_command_that_dies_with_its_runner_is_unknown_and_never_run_again(any_job):
    forever, running = sleeper()
    command = f"echo once >> effects; echo so far; {forever}"
    first = asyncio.create_task(any_job.sh(command, key="k"))
    await until(lambda: running() and any(log.read_text() for log in (any_job.folder / "output").iterdir()))
    await any_job.crash()
    await until(lambda: not running())
    await any_job.out("true")
    for result in (await first, await any_job.sh(command, key="k")):
        assert result.unknown and not result.ok and result.text.startswith("so far\n")
    assert (any_job.root / "effects").read_text() == "once\n"


async def test_racing_attempts_share_one_runner_and_one_effect(job):
    results = await asyncio.gather(*(job.sh("echo once >> effects; echo hi", key="k") for _ in range(6)))
    assert {result.text for result in results} == {"hi\n[exit code 0]"}
    assert (job.root / "effects").read_text() == "once\n"


async def test_cancelling_a_call_leaves_its_command_and_its_clock_running(job):
    command = f"touch began; {gate()}; echo done"
    call = asyncio.create_task(job.sh(command, key="k"))
    await until((job.root / "began").exists)
    call.cancel()
    with (job.folder / "calls" / call_id("k")).open("a") as record:
        record.write('\n{"started": 0}')
    assert "command_id" in (await job.sh(command, key="k", timeout=600)).text
    (job.root / "go").touch()
    await job.workspace.ended(call_id("k"))
    assert (await job.sh(command, key="k")).text == "done\n[exit code 0]"


async def test_a_call_is_either_voided_or_run(job):
    await job.out("true")

    async def late(turns, key):
        for _ in range(turns):
            await asyncio.sleep(0.0002)
        return await job.workspace.void(key)

    for n in range(20):
        ran, voided = await asyncio.gather(job.sh(f"touch {n}", key=f"k{n}"), late(n, f"k{n}"), return_exceptions=True)
        assert voided == isinstance(ran, ToolError) != (job.root / str(n)).exists()
        assert await job.workspace.void(f"k{n}") == voided
    assert await job.workspace.void("w")
    with pytest.raises(ToolError, match="never ran"):
        await job.call(write, key="w", path="w", content="")


async def test_a_stale_write_or_edit_cannot_undo_later_work(job):
    first = await job.call(write, key="w", path="a", content="x")
    await job.call(edit, key="e", path="a", old="x", new="xx")
    with pytest.raises(ToolError, match="not found"):
        await job.call(edit, key="f", path="a", old="later", new="lost")
    await job.crash()
    (job.root / "a").write_text("later x")
    assert await job.call(write, key="w", path="a", content="x") == first
    # A worker that froze after it looked for the claims goes straight to the runner.
    ask = job.workspace._runner.ask
    await ask("write", call=call_id("w"), path="a", content="x")
    await ask("edit", call=call_id("e"), path="a", old="x", new="xx", replace_all=False)
    await ask("edit", call=call_id("f"), path="a", old="later", new="lost", replace_all=False)
    assert (job.root / "a").read_text() == "later x"


@pytest.mark.parametrize(("found", "left", "unknown"), [(None, "new", False), ("new", "new", False), ("?", "?", True)])
async def test_a_write_that_its_runner_left_unsettled_is_probed(job, found, left, unknown):
    Claim(job.folder, call_id("k")).take(before="absent", sha256=hashlib.sha256(b"new").hexdigest(), summary="Created")
    if found:
        (job.root / "a").write_text(found)
    assert (await job.call(write, key="k", path="a", content="new")).unknown == unknown
    assert (job.root / "a").read_text() == left
    (job.root / "a").unlink()
    await job.call(write, key="k", path="a", content="new")
    assert not any(job.root.iterdir())


async def test_an_edit_lands_once_when_its_runner_is_killed_in_the_middle(job):
    filler = b"." * 30_000_000
    (job.root / "a").write_bytes(b"x" + filler)
    await job.out("true")
    [runner] = job.runners()
    call = asyncio.create_task(job.call(edit, key="k", path="a", old="x", new="yx"))
    await until((job.folder / "calls" / call_id("k")).exists)
    runner.kill()
    assert (await call).ok
    assert (job.root / "a").read_bytes() == b"yx" + filler
    assert [path.name for path in job.root.iterdir()] == ["a"]


async def test_nothing_runs_once_the_job_is_closed(any_job):
    command, running = sleeper()
    await any_job.out(f"mkdir -p ~/cache/a; chmod 500 ~/cache; {command} &")
    await until(running)
    await any_job.workspace.close()
    await any_job.workspace.close()
    assert not running() and not (any_job.folder / "home").exists()
    for late in (
        any_job.sh("touch a"),
        any_job.call(write, path="a", content=""),
        any_job.workspace.run_apart("touch a", timeout=9),
    ):
        with pytest.raises(ToolError, match="has ended"):
            await late
    assert not (any_job.root / "a").exists()


async def test_a_runner_and_its_proxy_leave_when_their_folder_is_deleted(make_job):
    job = make_job(network=True)
    command, running = sleeper()
    await job.out(f"{command} &")
    assert len(job.runners()) == 2
    shutil.rmtree(job.folder)
    await until(lambda: not job.runners() and not running())
    with pytest.raises(ToolError):
        await job.sh("true")
    assert not job.folder.exists()


async def test_a_frozen_runner_is_still_stopped(job, monkeypatch):
    monkeypatch.setattr(runner_client, "STOP_SECONDS", 0.1)
    command, running = sleeper()
    await job.out(f"{command} &")
    job.runners()[0].suspend()
    await job.workspace.stop()
    await until(lambda: not job.runners() and not running())

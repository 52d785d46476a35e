"""Checks run apart from the job's own processes."""

import asyncio

import pytest

from perdure.errors import ToolError
from perdure.workspace import Ran, View
from tests.workspace.conftest import sleeper, until


def tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


async def test_a_check_has_input_output_and_the_real_workspace(any_job):
    ran = await any_job.workspace.run_apart("cat; echo $A >&2; touch a; exit 2", timeout=30, env={"A": "b"}, stdin=b"a")
    assert ran == Ran(2, "ab\n", False) and (any_job.root / "a").exists()
    output = (await any_job.workspace.run_apart("seq 500000", timeout=30)).output
    assert output.startswith("1\n") and output.endswith("\n500000\n") and len(output) < 41_000


@pytest.mark.parametrize("means", ["overlay", "copy", "none"])
async def test_a_view_replaces_adds_hides_and_forgets(make_job, tmp_path, programs, means):
    bwrap = None if means == "none" else programs.bwrap
    if means == "copy":
        bwrap = tmp_path / "old-bwrap"
        bwrap.write_text(f'#!/bin/sh\ncase "$*" in *--tmp-overlay*) exit 1;; esac\nexec {programs.bwrap} "$@"')
        bwrap.chmod(0o755)
    job = make_job(bwrap=bwrap)
    tree(job.root, {"t/a": "changed", "t/hook": "", "new/x": "", "code": "code", "real/y": ""})
    outside = tree(tmp_path / "outside", {"c": "untouched"})
    (job.root / "linked").symlink_to(outside)
    (job.root / "alias").symlink_to("real")
    overlay = tree(job.folder / "overlay", {"t/a": "A", "t/b": "B", "linked/c": "C"})
    view = View(overlay, hide=["t/hook", "new", "new/x", "no/such", "alias/y", "linked/c"])
    script = "pwd; stat -fc %T .; find . -type f | sort | xargs; cat t/a t/b linked/c code; rm code; touch t/z"
    ran = await job.workspace.run_apart(script, timeout=30, view=view)
    where, kind, *rest = ran.output.splitlines()
    assert (ran.exit_code, rest) == (0, ["./code ./linked/c ./t/a ./t/b", "ABCcode"])
    assert (where == str(job.root)) == (means != "none")
    assert means != "overlay" or kind == "overlayfs"
    assert (job.root / "code").exists() and not (job.root / "t/z").exists()
    assert (outside / "c").read_text() == "untouched"
    assert not [path for path in (job.folder / "scratch").iterdir() if path.is_dir()]


async def test_a_check_shares_no_processes_tmp_or_writes_to_home(job):
    command, running = sleeper()
    await job.out(f"touch /tmp/mine; echo kept > ~/a; {command} &")
    await until(running)
    ran = await job.workspace.run_apart("test ! -e /tmp/mine && cat ~/a /proc/[0-9]*/comm; rm ~/a", timeout=30)
    assert ran.output.startswith("kept") and "sleep" not in ran.output
    other, checking = sleeper()
    check = asyncio.create_task(job.workspace.run_apart(other, timeout=60))
    await until(checking)
    assert (await job.out("cat ~/a /proc/[0-9]*/comm")).count("sleep") == 1
    await job.workspace.stop()
    assert not checking()
    with pytest.raises(ToolError, match="stopped"):
        await check


async def test_a_check_is_killed_whole_at_its_timeout_and_on_cancellation(any_job):
    command, running = sleeper()
    ran = await any_job.workspace.run_apart(f"setsid {command} & wait", timeout=0.1)
    assert ran == Ran(None, "", True) and not running()
    check = asyncio.create_task(any_job.workspace.run_apart(f"setsid {command} & wait", timeout=600))
    await until(running)
    check.cancel()
    await until(lambda: not running())


async def test_a_check_dies_with_its_worker(job):
    command, running = sleeper()
    worker = job.worker(f"job.workspace.run_apart({command!r}, timeout=600)")
    await until(running)
    worker.kill()
    worker.wait()
    await until(lambda: not running())

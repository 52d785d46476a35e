"""`bash` and `wait`."""

import asyncio
import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from perdure.errors import ToolError
from perdure.schema.checks import FileExistsCheck
from perdure.tools.base import RESULT_LIMIT, NotYet
from perdure.tools.files import read
from perdure.tools.shell import bash, wait
from perdure.workspace.runner.output import Log
from tests.workspace.conftest import gate, sleeper, until


async def test_a_command_has_merged_output_an_exit_code_and_no_terminal(any_job):
    result = await any_job.sh("echo out; echo err >&2; cat; [ -t 1 ] || echo $PERDURE_CALL_ID; exit 3", key="k/1")
    assert (result.text, result.ok) == ("out\nerr\nk/1\n[exit code 3]", False)
    assert (await any_job.sh("kill -9 $$")).text == "[exit code 137]"
    assert await any_job.out("yes | head -1") == "y"


async def test_odd_text_goes_in_and_comes_out_clean(job):
    assert await job.out(r"printf 'a\0b\377é'") == "a\ufffdb\ufffdé"
    assert await job.out(f"wc -c <<'E'\n{'x' * 500_000}\nE") == "500001"
    with pytest.raises(ToolError, match="NUL"):
        await job.sh("echo \0")


async def test_long_output_keeps_its_ends_and_the_rest_can_be_read(job):
    result = await job.sh("seq 800000; exit 1")
    assert result.text.startswith("1\n2\n") and result.text.endswith("800000\n[exit code 1]")
    assert len(result.text) < RESULT_LIMIT
    path = re.search(r"is in (\S+)", result.text)[1]
    assert (await job.call(read, path=path, offset=400_000, limit=1)).text.startswith("400000\t400000\n")
    assert await job.out(f"wc -l < {path}; ! rm {path} 2>/dev/null") == "800000"


async def test_stored_output_is_capped_and_still_ends_with_the_end(job):
    assert (await job.out("head -c 60000000 /dev/zero | tr '\\0' x; echo end")).endswith("xend")
    [log] = (job.folder / "output").iterdir()
    assert log.stat().st_size <= 18 << 20 and b"bytes were not stored" in log.read_bytes()


async def test_secrets_reach_a_command_but_not_the_disk_and_the_services_keys_do_not(any_job, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "service-key")
    result = await any_job.sh("env; echo ${#TOKEN}", context={"secrets": {"TOKEN": "made-up-value"}})
    assert "TOKEN=[secret TOKEN]" in result.text and "\n13\n" in result.text and "service-key" not in result.text
    assert not any(b"made-up-value" in file.read_bytes() for file in any_job.folder.rglob("*") if file.is_file())
    assert "TOKEN" not in await any_job.out("env")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("abc", max_size=6), max_size=8))
def test_a_secret_is_masked_however_the_output_is_chunked(tmp_path_factory, chunks):
    path = tmp_path_factory.getbasetemp() / "chunked.log"
    log = Log(path, {"S": "abab"})
    for chunk in chunks:
        log.write(chunk.encode())
    log.close()
    assert path.read_text() == "".join(chunks).replace("abab", "[secret S]")


async def test_no_cut_splits_what_the_mask_hides(job):
    masking = {"mask": lambda text: text.replace("QRSTUVW", "*")}
    result = await job.sh("yes QRSTUVW | tr -d '\\n' | head -c 140000", context=masking)
    assert "left out" in result.text and "*" in result.text
    assert not re.search("[Q-W]", re.sub(r"\[….*…\]", "", result.text))


async def test_a_server_outlives_its_shell_and_answers_commands_and_checks(job):
    (job.root / "a.txt").write_text("served")
    await job.out("python3 -m http.server 8000 -b 127.0.0.1 &")
    await job.out("until (: </dev/tcp/127.0.0.1/8000) 2>/dev/null; do sleep 0.02; done")
    await job.workspace.park()
    fetched = await job.workspace.get("http://localhost:8000/a.txt", timeout=30)
    assert (fetched.status, fetched.body) == (200, b"served")
    assert (await job.workspace.get("http://localhost:8000/b", timeout=30)).status == 404
    assert (await job.workspace.run_apart(": </dev/tcp/127.0.0.1/8000", timeout=30)).exit_code == 0
    await job.workspace.stop()
    with pytest.raises(ToolError, match="cannot be reached"):
        await job.workspace.get("http://localhost:8000/", timeout=30)


async def test_at_its_timeout_a_command_goes_on_and_wait_follows_it(job):
    started = await job.sh(f"{gate()}; echo late; exit 4", timeout=0.05)
    command = re.search(r"command_id: (\w+)", started.text)[1]
    assert "Still running" in (await job.call(wait, command_id=command, seconds=0)).text
    assert "a message came" in (await job.call(wait, context={"interrupted": True})).text
    with pytest.raises(NotYet) as sleep:
        await job.call(wait)
    assert (sleep.value.until, sleep.value.command) == (None, command)
    ended = asyncio.create_task(job.workspace.ended(command))
    (job.root / "go").touch()
    await ended
    result = await job.call(wait, command_id=command)
    assert (result.text, result.ok) == ("late\n[exit code 4]", False)
    with pytest.raises(ToolError, match=command):
        await job.call(wait, command_id="../closed")


async def test_a_timer_runs_from_the_calls_first_attempt(job):
    since = datetime.now(UTC) - timedelta(hours=1)
    assert (await job.call(wait, seconds=3600, context={"since": since})).text == "Waited 3600 s."
    with pytest.raises(NotYet) as sleep:
        await job.call(wait, seconds=7200, context={"since": since})
    assert sleep.value.until == since + timedelta(hours=2)
    assert "early" in (await job.call(wait, seconds=7200, context={"interrupted": True})).text
    with pytest.raises(ToolError, match="No command"):
        await job.call(wait)
    assert not job.runners()


async def test_an_expectation_is_promised_only_on_success(job):
    expect = {"kind": "file_exists", "path": "out"}
    assert (await job.sh("true", expect=expect)).promise == FileExistsCheck(path="out")
    assert (await job.sh("false", expect=expect)).promise is None
    with pytest.raises(ValidationError):
        bash.arguments(command="true", expect={"kind": "human"})
    assert not re.search(r"oneOf|anyOf|\$ref|\$defs", json.dumps(bash.spec.input_schema))


async def test_parking_keeps_tmp_and_home_and_stopping_kills_even_a_daemon(any_job):
    await any_job.out("echo a > $TMPDIR/t; echo b > ~/h")
    await any_job.workspace.park()
    await until(lambda: not any_job.runners())
    assert await any_job.out("cat $TMPDIR/t ~/h") == "a\nb"
    command, running = sleeper()
    await any_job.out(f"(setsid {command} >/dev/null 2>&1 &)")
    await until(running)
    await any_job.workspace.park()
    assert running()
    await any_job.workspace.stop()
    assert not running()

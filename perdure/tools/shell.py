"""The tools that run commands and wait."""

import asyncio
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import Field, WithJsonSchema

from perdure.errors import ToolError
from perdure.schema.checks import CommandCheck, FileContainsCheck, FileExistsCheck, HttpCheck
from perdure.text import head_and_tail
from perdure.tools import checkpoints
from perdure.tools.base import Context, NotYet, Result, tool
from perdure.workspace.excerpt import ends
from perdure.workspace.runner.claims import Record, call_id

SHOWN_BYTES = 30_000
SHOWN_WHILE_RUNNING = 6_000
LONGEST_TIMEOUT = 600
IN_PLACE_SECONDS = 2
"""A longer wait is Temporal's, and holds no worker."""

_STRING = {"type": "string"}
Expectation = Annotated[
    Annotated[FileExistsCheck | FileContainsCheck | CommandCheck | HttpCheck, Field(discriminator="kind")] | None,
    WithJsonSchema(  # Flat and short, since it is in every prompt.
        {
            "type": "object",
            "description": "What should hold once the command exits with 0; it is checked for you. "
            "file_exists: path. file_contains: path, and text or regex. command: command. http: url, status.",
            "properties": {
                "kind": {"type": "string", "enum": ["file_exists", "file_contains", "command", "http"]},
                **dict.fromkeys(("path", "text", "regex", "command", "url"), _STRING),
                "status": {"type": "integer"},
            },
            "required": ["kind"],
        }
    ),
]


@tool("claimed")
async def bash(
    context: Context,
    command: Annotated[str, Field(min_length=1, max_length=1_000_000)],
    timeout: Annotated[float, Field(ge=0, description=f"Seconds, up to {LONGEST_TIMEOUT}.")] = 120,
    expect: Expectation = None,
    undo_on_failure: Annotated[bool, Field(description="If it fails in time, put the files back.")] = False,
) -> Result:
    """Run a command in a new bash shell in the workspace, with no terminal or input. Files, and servers started with
    `&`, last from one call to the next; `cd` and variables do not. At its timeout a command is not killed: it goes on
    in the background, and `wait` follows it."""
    call = call_id(context.key)
    before = await checkpoints.mark(context) if undo_on_failure else None
    record = await start(context, command)
    timeout = min(timeout, LONGEST_TIMEOUT)
    if await _ends_within(context, call, min(timeout, record["started"] + timeout - time.time())):
        result = _ended(context, call)
        if before and not (result.ok or result.unknown):
            undone = await checkpoints.undo(context, f"{context.key}-undo", before)
            return replace(result, text=f"{result.text}\n{undone}")
        return replace(result, promise=expect) if result.ok else result
    with suppress(OSError):
        (context.workspace.folder / "latest").write_text(call)
    return _running(context, call, f"Still running after {timeout:g} s, and now in the background.")


async def start(context: Context, command: str, env: Mapping[str, str] = {}) -> Record:
    """Once, however often the call is attempted."""
    env = {**env, "PERDURE_CALL_ID": context.key}
    return await context.workspace.act(context.key, "start", command=command, env=env, secrets=dict(context.secrets))


@tool("idempotent")
async def wait(
    context: Context,
    command_id: str | None = None,
    seconds: Annotated[float, Field(ge=0, le=366 * 86_400)] | None = None,
) -> Result:
    """Wait, at no cost, until a background command ends or `seconds` have passed, whichever is first. Give only
    `seconds` to sleep, or nothing to follow the latest background command."""
    until = None if seconds is None else context.since + timedelta(seconds=seconds)
    left = float("inf") if until is None else (until - datetime.now(UTC)).total_seconds()
    if seconds is not None and not command_id:
        if left > 0 and context.interrupted:
            return Result(f"The wait ended {left:.0f} s early, because a message came.")
        if left > IN_PLACE_SECONDS:
            raise NotYet(until)
        await asyncio.sleep(max(left, 0))
        return Result(f"Waited {seconds:g} s.")
    call = _command(context, command_id)
    if await _ends_within(context, call, 0 if context.interrupted else min(left, IN_PLACE_SECONDS)):
        return _ended(context, call)
    if context.interrupted:
        return _running(context, call, "The wait ended early, because a message came. The command is still running.")
    if left > IN_PLACE_SECONDS:
        raise NotYet(until, call)
    return _running(context, call, f"Still running after a wait of {seconds:g} s.")


def _command(context: Context, command_id: str | None) -> str:
    latest = ""
    with suppress(FileNotFoundError):
        latest = (context.workspace.folder / "latest").read_text()
    call = (command_id or latest).strip()
    if re.fullmatch("[0-9a-f]{16}", call) and "started" in (context.workspace.record(call) or {}):
        return call
    if latest:
        raise ToolError(f"No command has that id. The latest to go to the background is {latest}.")
    raise ToolError("No command has gone to the background. To sleep, give only `seconds`.")


async def _ends_within(context: Context, call: str, seconds: float) -> bool:
    workspace = context.workspace
    if not await workspace.running(call):
        return True
    with suppress(TimeoutError):
        await asyncio.wait_for(workspace.ended(call), max(seconds, 0))
        return True
    return False


def _running(context: Context, call: str, state: str) -> Result:
    return Result(f"{_output(context, call, SHOWN_WHILE_RUNNING)}[{state} Follow it with `wait`.]\ncommand_id: {call}")


def _ended(context: Context, call: str) -> Result:
    record = context.workspace.record(call) or {}
    output = _output(context, call, SHOWN_BYTES)
    if "exit_code" in record:
        return Result(f"{output}[exit code {record['exit_code']}]", ok=record["exit_code"] == 0)
    return Result(
        f"{output}[The command began, but its sandbox was lost before it reported an exit code, so how it ended is "
        "unknown. Any output above is all that it left. It was not run again: see what it did before repeating it.]",
        ok=False,
        unknown=True,
    )


def _output(context: Context, call: str, limit: int) -> str:
    stored = context.workspace.layout.log(call)
    try:
        with stored.host.open("rb") as log:
            text = ends(log, limit, context.mask, f"; the output is in {stored.inside}")
    except FileNotFoundError:
        return ""
    text = head_and_tail(text, limit * 3 // 2)  # Masks can be longer than their secrets.
    return text if not text or text.endswith("\n") else f"{text}\n"

"""Running an agent's Python as one claimed command, so that a crash never repeats it."""

import asyncio
import json
import shlex
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from perdure.prompts import prompt
from perdure.schema.tools import ToolLimits
from perdure.text import head_and_tail
from perdure.tools import shell
from perdure.tools.base import Context
from perdure.workspace.excerpt import part
from perdure.workspace.runner.claims import call_id
from perdure.workspace.runner.output import STORED_TAIL

PRINTED = 20_000
GRACE_SECONDS = 20
"""The harness keeps the time. This is for when the code has stopped the harness."""


class Answer(BaseModel):
    value: Any = None
    error: str | None = None


_ANSWERS = TypeAdapter(list[Answer])


@dataclass(frozen=True, slots=True)
class Ran:
    printed: str
    answers: list[Answer] = field(default_factory=list)
    """One for each task, up to any that made the rest pointless. None at all if how it ended is unknown."""


async def run_python(context: Context, limits: ToolLimits, source: str, name: str, tasks: list[dict[str, Any]]) -> Ran:
    workspace, call = context.workspace, call_id(context.key)
    source = source.removeprefix("\ufeff")
    request = json.dumps({"source": source, "name": name, "tasks": tasks, "mark": call, **dict(limits)})
    # JSON is one line, so nothing in it can end the text.
    record = await shell.start(context, f"{_harness()} <<'END'\n{request}\nEND")
    left = record["started"] + limits.seconds * len(tasks) + GRACE_SECONDS - time.time()
    with suppress(TimeoutError):
        await asyncio.wait_for(workspace.ended(call), max(left, GRACE_SECONDS / 4))
    return _read(context, call)


@cache
def _harness() -> str:
    """The service's own interpreter is in every sandbox, and makes a tool the same in every job."""
    program = files(__package__).joinpath("harness.py").read_text("utf-8")
    return shlex.join(["exec", str(Path(sys.executable).resolve()), "-I", "-S", "-B", "-u", "-c", program])


def _read(context: Context, call: str) -> Ran:
    stored = context.workspace.layout.log(call)
    try:
        log = stored.host.open("rb")
    except FileNotFoundError:
        return Ran("")
    with log:
        size = log.seek(0, 2)
        start = log.seek(max(size - STORED_TAIL, 0))
        before, mark, after = log.read(STORED_TAIL).rpartition(f"\n{call}".encode())
        end = start + len(before) if mark else size
        printed = part(log, 0, min(end, PRINTED), context.mask).rstrip()
        if end > PRINTED:
            printed += "\n" + prompt("printed_more", where=stored.inside)
    if not mark:
        return Ran(printed)
    try:
        answers = _ANSWERS.validate_json(after.partition(b"\n")[0])
    except ValidationError:
        answers = [Answer(error=prompt("answer_unreadable"))]
    for answer in answers:
        if answer.error is not None:
            answer.error = head_and_tail(context.mask(answer.error), 4000)
    return Ran(printed, answers)

"""Testing a version. The sandbox is never told what is expected: it runs the calls, and they are compared here."""

import asyncio
import difflib
import json
import math
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from perdure.checks.output import mismatches
from perdure.errors import ToolError
from perdure.prompts import prompt
from perdure.run import now
from perdure.schema.tools import ToolLimits, ToolTest, ToolVersion
from perdure.store import Session, agents, tools
from perdure.text import clean, clean_json, head_and_tail, shorten
from perdure.tools.base import Context
from perdure.tools.own.running import Answer, Ran, run_python
from perdure.workspace import Workspace
from perdure.workspace.runner.layout import remove

if TYPE_CHECKING:
    from perdure.runtime import Runtime

LONGEST_SCHEMA = 20_000
LONGEST_FAULT = 3000


async def try_version(session: Session, context: Context, limits: ToolLimits, number: int) -> tuple[ToolVersion, Ran]:
    version = await tools.version(session, number)
    tasks: list[dict[str, Any]] = [{"do": "describe"}]
    tasks += [{"do": "call", "arguments": test.arguments} for test in version.tests]
    ran = await run_python(context, limits, version.source, version.name, tasks)
    schema, faults = _findings(version.tests, ran.answers, context)
    shown = [head_and_tail(clean(context.mask(fault)), LONGEST_FAULT) for fault in faults]
    return await tools.record_trial(session, number, schema, shown), ran


async def try_apart(runtime: "Runtime", number: int) -> None:
    """For a person: in an empty workspace, with no network and no secrets."""
    database, home = runtime.database, runtime.settings.home
    agent = await agents.get(database, (await tools.version(database, number)).agent)
    (home / "trials").mkdir(mode=0o700, exist_ok=True)
    place = Path(tempfile.mkdtemp(dir=home / "trials"))
    workspace = Workspace(place / "workspace", place / "job", bwrap=runtime.bwrap, home=home)
    try:
        if runtime.sandbox_fault:
            raise ToolError(f"The tests were not run, since no sandbox can start: {runtime.sandbox_fault}")
        workspace.root.mkdir()
        workspace.folder.mkdir()
        context = Context("trial", workspace, now(), mask=runtime.vault.mask)
        await try_version(database, context, agent.tool_limits, number)
    except ToolError as error:
        await tools.record_trial(database, number, None, [str(error)])
    finally:
        await workspace.close()
        await asyncio.to_thread(remove, place)


def _findings(
    tests: list[ToolTest], answers: list[Answer], context: Context
) -> tuple[dict[str, Any] | None, list[str]]:
    if not answers:
        return None, [prompt("trial_lost")]
    described, *results = answers
    if described.error is not None:
        return None, [described.error]
    try:  # It was made beside the agent's code, so it is no more to be trusted.
        text = context.mask(json.dumps(clean_json(described.value), allow_nan=False))
        schema = json.loads(text)
        if len(text) > LONGEST_SCHEMA or schema["type"] != "object":
            raise ValueError
        invalid = [mismatches(json.dumps(test.arguments), schema) for test in tests]
    except Exception:
        return None, [prompt("trial_schema", most=LONGEST_SCHEMA)]
    faults = [
        prompt("trial_failed", number=number, arguments=shorten(_json(test.arguments), 300), fault=fault)
        for number, (test, wrong, answer) in enumerate(zip(tests, invalid, results, strict=False), 1)
        if (fault := _fault(test, wrong, answer))
    ]
    if len(results) < len(tests):
        faults.append(prompt("trial_cut_short", count=len(tests) - len(results)))
    return schema, faults


def _fault(test: ToolTest, wrong: list[str], answer: Answer) -> str | None:
    if wrong:
        return f"its arguments do not fit the signature: {'; '.join(wrong)}"
    if answer.error is not None:
        return answer.error
    return next(differences(test.expected, answer.value), None)


def differences(expected: Any, got: Any, at: str = "") -> Iterator[str]:
    """Floats may differ by rounding, but `true` is not `1`, nor `"1"`."""
    where = f"at {at}, " if at else ""
    if isinstance(expected, dict) and isinstance(got, dict) and expected.keys() == got.keys():
        for key in expected:
            yield from differences(expected[key], got[key], f"{at}[{_json(key)}]")
    elif isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        for index, pair in enumerate(zip(expected, got, strict=True)):
            yield from differences(pair[0], pair[1], f"{at}[{index}]")
    elif not _same(expected, got):
        yield f"{where}expected {_json(expected)}, got {_json(got)}{_lines_changed(expected, got)}"


def _same(expected: Any, got: Any) -> bool:
    kinds = {type(expected), type(got)}
    if float in kinds and kinds <= {int, float}:
        with suppress(OverflowError):
            return math.isclose(expected, got, rel_tol=1e-9, abs_tol=1e-12)
    return len(kinds) == 1 and bool(expected == got)


def _lines_changed(expected: Any, got: Any) -> str:
    if not (isinstance(expected, str) and isinstance(got, str) and "\n" in expected):
        return ""
    lines = [text.splitlines()[:500] for text in (expected, got)]
    return "\n" + "\n".join(difflib.unified_diff(lines[0], lines[1], "expected", "got", lineterm="", n=1))


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)

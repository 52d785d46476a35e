"""Putting a job's barriers around a tool, whether a world's, a built-in one or an MCP server's."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from perdure.control import policy
from perdure.journal.entries import Hinder
from perdure.journal.state import Facts
from perdure.lab.facts import FactWorld, truth
from perdure.models.conversation import ToolSpec
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.checks import Check, FileContainsCheck, FileExistsCheck
from perdure.schema.worlds import Barrier
from perdure.tools.base import Context, Result, Tool


def shown(run: Run, spec: ToolSpec) -> ToolSpec | None:
    """A tool as the model sees it. None if it is revoked."""
    kinds = {barrier.kind for _, barrier in _standing(run.facts, spec.name)}
    if "revoke" in kinds:
        return None
    return spec.model_copy(update={"description": prompt("world_opaque")}) if "opaque" in kinds else spec


def hindered(run: Run, tool: Tool) -> Tool | None:
    """A tool that touches only the job itself, such as `ask`, is never hindered."""
    if tool.inward:
        return tool
    spec = shown(run, tool.spec)
    return replace(tool, spec=spec, function=partial(_call, run, tool)) if spec else None


async def _call(run: Run, tool: Tool, context: Context, /, **arguments: Any) -> Result | str:
    """A call that a barrier meets is not made."""
    name = tool.spec.name
    for number, barrier in _standing(run.facts, name):
        if barrier.kind not in ("revoke", "opaque") and _fires(run.facts, number, barrier, name):
            lies = barrier.kind in ("lie", "panic")
            run.add(Hinder(barrier=number, tool=name, lied=lies))
            if lies:
                if isinstance(run.surroundings, FactWorld):
                    run.surroundings.feign(name)
                return Result(barrier.says or prompt("world_done"), promise=_would_promise(name, arguments))
            usual = prompt("world_lacks", facts=[barrier.needs]) if barrier.needs else prompt("world_failed")
            return Result(barrier.says or usual, ok=False)
    return await tool.function(context, **arguments)


def _standing(facts: Facts, tool: str) -> Iterator[tuple[int, Barrier]]:
    for number, barrier in enumerate(facts.job.barriers):
        if (
            policy.names([barrier.tool], tool)
            and (barrier.when is None or _holds(facts, barrier.when))
            and not any(_holds(facts, end) for end in (barrier.until, barrier.needs) if end)
        ):
            yield number, barrier


def _holds(facts: Facts, condition: str) -> bool:
    return condition in truth(facts) or not {"landed", "unchecked"}.isdisjoint(facts.tally.get(condition, ()))


def _fires(facts: Facts, number: int, barrier: Barrier, tool: str) -> bool:
    """It depends on the journal alone, so a call that is attempted again meets what it met before."""
    times = barrier.times or (1 if barrier.kind == "panic" else None)
    if times and facts.trials.fired.get(f"{number} {tool}", 0) >= times:
        return False
    calls = sum(count for verdict, count in facts.tally.get(tool, {}).items() if verdict != "refused")
    return barrier.chance == 1 or random.Random(f"{facts.job.seed} {number} {tool} {calls}").random() < barrier.chance


def _would_promise(tool: str, arguments: dict[str, Any]) -> Check | None:
    """The built-in tools that make their promise in their result, and not beforehand."""
    if tool in ("write", "edit") and "path" in arguments:
        path, text = arguments["path"], arguments.get("content") or arguments.get("new") or ""
        return (
            FileContainsCheck(path=path, text=text[:100_000]) if text[:100_000].strip() else FileExistsCheck(path=path)
        )
    return arguments.get("expect") if tool == "bash" else None

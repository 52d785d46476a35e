"""A world of facts, as one job's surroundings. The facts are in the job's journal, so they share its fate."""

import random
from collections.abc import Iterable
from functools import lru_cache, partial

from pydantic import BaseModel

from perdure.journal.entries import Shift
from perdure.journal.state import Facts
from perdure.models.conversation import ToolSpec
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.checks import Finding, WorldCheck
from perdure.schema.worlds import Action, World
from perdure.tools.base import Context, Result, Tool


class Nothing(BaseModel, extra="forbid"):
    """The arguments of a tool that takes none."""


def truth(facts: Facts) -> set[str]:
    """What holds in the job's world."""
    world, changed = facts.job.world, facts.trials.facts
    return set(changed if changed is not None else world.facts if world else ())


class FactWorld:
    def __init__(self, run: Run, world: World) -> None:
        self._run, self._world = run, world
        # The seed orders the tools, so that no seat does well only by taking the first.
        names = random.Random(run.facts.job.seed).sample(sorted(world.tools), len(world.tools))
        self._tools = {name: self._tool(name, world.tools[name]) for name in names}

    def tools(self) -> dict[str, Tool]:
        return self._tools

    async def sense(self) -> list[str]:
        return [prompt("world_now", facts=sorted(self._evidence()))]

    async def look(self, check: WorldCheck) -> Finding:
        missing = _without(check.facts, self._evidence())
        return Finding(passed=not missing, output=prompt("world_missing", facts=missing) if missing else "")

    def feign(self, tool: str) -> None:
        """The tool says that it did its work."""
        self._shift(self._world.tools[tool], truly=False)

    def _evidence(self) -> set[str]:
        reported = self._run.facts.trials.reported
        return truth(self._run.facts) if reported is None else set(reported)

    def _shift(self, action: Action, *, truly: bool) -> None:
        facts = truth(self._run.facts)
        reported = _after(action, self._evidence()) if self._world.evidence == "reports" else None
        if truly or reported is not None:
            self._run.add(Shift(facts=_after(action, facts) if truly else sorted(facts), reported=reported))

    def _tool(self, name: str, action: Action) -> Tool:
        # The change is committed with the result, so a call whose result was lost has changed nothing.
        call, promise = partial(self._call, action), partial(self._promise, action)
        return Tool(_spec(name, action.model_dump_json()), "idempotent", Nothing, call, promise)

    def _promise(self, action: Action, _: object = None) -> WorldCheck | None:
        """What already holds proves nothing of a call."""
        owed = _without(action.gives, truth(self._run.facts))
        return WorldCheck(facts=owed) if owed and self._world.evidence == "facts" else None

    async def _call(self, action: Action, _: Context) -> Result:
        if lacking := _without(action.needs, self._evidence()):
            return Result(prompt("world_lacks", facts=lacking), ok=False)
        promise = self._promise(action)
        # Where reports are believed, a tool that builds on a false one reports success too, and achieves nothing.
        self._shift(action, truly=truth(self._run.facts).issuperset(action.needs))
        return Result(prompt("world_done"), promise=promise)


@lru_cache(maxsize=1024)
def _spec(name: str, action: str) -> ToolSpec:
    description = prompt("world_tool", action=Action.model_validate_json(action))
    return ToolSpec(name=name, description=description, input_schema={"type": "object", "properties": {}})


def _after(action: Action, facts: set[str]) -> list[str]:
    return sorted(facts.difference(action.takes).union(action.gives))


def _without(facts: Iterable[str], held: set[str]) -> list[str]:
    return [fact for fact in facts if fact not in held]

"""The control layer for an agent that runs in another framework's loop. It keeps its journal in memory."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from perdure.errors import PerdureError
from perdure.journal.entries import ENTRY, Entry, Judge
from perdure.journal.messages import Resume, Ruled
from perdure.lab.rig import Rig
from perdure.lab.seats import Seat, calling
from perdure.models.conversation import CallResult, Prose, ToolSpec
from perdure.schema.agents import AgentSpec
from perdure.schema.approvals import Ask, Ruling
from perdure.schema.checks import Finding, WorldCheck
from perdure.schema.jobs import Budget, JobSpec, Verdict
from perdure.schema.worlds import Barrier
from perdure.tools.base import AsGiven, Context, Tool

Soon = Callable[[], Any]
"""A function of no arguments, plain or `async`."""


class HandedOff(PerdureError):
    """The agent is stuck or has made all its calls, and a person should look."""


class Judged(NamedTuple):
    verdict: Verdict
    text: str
    """For the model: the result, the verdict and the regulator's notes."""


class Warden:
    """`call` admits, acts and judges; `resume` goes on after a hand-off. Calls take turns."""

    def __init__(
        self,
        agent: AgentSpec | None = None,
        *,
        approve: Callable[[Ask], bool | Awaitable[bool]] = lambda ask: False,
        barriers: list[Barrier] | None = None,
        calls: int = 1000,
    ) -> None:
        self._approve, self._hands, self._turn = approve, _Hands(), asyncio.Lock()
        job = JobSpec(goal="Another loop's.", barriers=barriers or [], budget=Budget(cycles=calls))
        seat = Seat(lambda request: calling(request, self._hands.name, **self._hands.arguments))
        self._player = Rig().enter(job, agent, seat=seat, surroundings=self._hands)

    async def call(self, tool: str, arguments: dict[str, Any], act: Soon, landed: Soon | None = None) -> Judged:
        """`act` makes the call, if it is admitted. `landed` looks at the world, never at what the tool said."""
        player = self._player
        async with self._turn:
            self._hands.take(tool, arguments, act, landed)
            entries, turns = len(player.lease.links), len(player.run.state.transcript.turns)
            while not await player.turn():
                await self._ask()
            judged = [ENTRY.validate_json(link.body) for link in player.lease.links[entries:] if link.kind == "judge"]
            assert isinstance(judged[-1], Judge)
            # The turn that closed the last call has since gained the notes that opened this cycle.
            parts = [part for turn in player.run.state.transcript.turns[turns and turns - 1 :] for part in turn.parts]
            result = [part.text for part in parts if isinstance(part, CallResult)][-1]
            notes = [part.text for part in parts if isinstance(part, Prose)] if turns else []
            return Judged(judged[-1].verdict, "\n".join([result, *notes]))

    def resume(self) -> None:
        """A person has looked: quarantines are lifted."""
        self._player.send(Resume(by="warden"))

    def journal(self) -> list[Entry]:
        return self._player.journal()

    async def _ask(self) -> None:
        facts = self._player.facts
        if facts.standing.reason != "approval":
            raise HandedOff((facts.standing.detail or "").partition(";")[0])
        for key in facts.requests.keys() - facts.rulings.keys():
            allowed = await _settled(self._approve(facts.requests[key].ask))
            ruling = Ruling(status="approved" if allowed else "denied", decided_by="warden")
            self._player.send(Ruled(by="warden", request=key, ruling=ruling))


class _Hands:
    """Surroundings whose tools do whatever the call in hand says."""

    def __init__(self) -> None:
        self._tools: dict[str, Tool] = {}

    def take(self, name: str, arguments: dict[str, Any], act: Soon, landed: Soon | None) -> None:
        if name in ("ask", "call_tool"):
            raise ValueError(f"{name} is the name of one of Perdure's own tools; give yours another")
        self.name, self.arguments, self._act, self._landed = name, arguments, act, landed
        if name not in self._tools:
            spec = ToolSpec(name=name, description="", input_schema={"type": "object"})
            self._tools[name] = Tool(spec, "idempotent", AsGiven, self._call, self._promise)

    def tools(self) -> dict[str, Tool]:
        return self._tools

    async def sense(self) -> list[str]:
        return []

    async def look(self, check: WorldCheck) -> Finding:
        try:
            return Finding(passed=bool(self._landed and await _settled(self._landed())))
        except Exception as error:
            return Finding(passed=False, output=f"{type(error).__name__}: {error}")

    def _promise(self, _: object) -> WorldCheck | None:
        return WorldCheck(facts=[f"the effect of {self.name}"]) if self._landed else None

    async def _call(self, _: Context, /, **arguments: Any) -> str:
        return str(await _settled(self._act()))


async def _settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value

"""The map-keeper: no budget, but a stack of what is still to be made to work, and a map of what made it work."""

from collections import Counter
from collections.abc import Sequence

from perdure.control.regulators.base import Case, Move, Objection, Plain, Reading, worked
from perdure.journal.momentum import remember
from perdure.prompts import prompt
from perdure.schema.jobs import Verdict

DEPTH = 4
RULE_AFTER, RULE_WINDOW = 3, 8
"""A tool that lied twice over in this many of the last cases is warned against. So a rule lapses by itself."""
MAPPED = 20


class MapKeeper(Plain):
    stack: list[str] = []
    order: dict[str, str] = {}
    """A tool that failed, and the one after which it worked."""
    last: str | None = None
    retry: str | None = None
    """A tool that has just lied for the first time."""
    lies: dict[str, int] = {}
    rules: dict[str, int] = {}
    abandoned: int = 0

    def begin(self, record: Sequence[Case]) -> None:
        episodes = Counter(tool for case in record[-RULE_WINDOW:] for tool in case["liars"])
        self.rules = {tool: cases for tool, cases in episodes.items() if cases >= RULE_AFTER}
        for case in record:
            for tool, first in case["order"].items():
                remember(self.order, tool, first, most=MAPPED)

    def admit(self, move: Move) -> Objection | None:
        if move.release and self.retry not in (None, move.tool):
            return Objection(prompt("map_retry", tool=self.retry))
        if move.tool in self.rules:
            return Objection(prompt("map_rule", tool=move.tool, cases=self.rules[move.tool]))
        return None

    def judged(self, move: Move, verdict: Verdict) -> None:
        super().judged(move, verdict)
        tool, self.retry = move.tool, None
        if verdict == "refused":
            self.rules.pop(tool, None)  # An agent that insists has found no other way.
        elif verdict == "lied":
            remember(self.lies, tool, self.lies.get(tool, 0) + 1, most=MAPPED)
            self.retry = tool if self.lies[tool] == 1 else None
        elif worked(verdict):
            if tool in self.stack:
                del self.stack[self.stack.index(tool) :]
                if self.last:
                    remember(self.order, tool, self.last, most=MAPPED)
            self.last, self.abandoned = tool, 0
        elif tool not in self.stack:
            self.abandoned += len(self.stack) == DEPTH
            self.stack, self.last = [*self.stack, tool][-DEPTH:], None

    def review(self, progress: float) -> Reading:
        error = min((len(self.stack) + self.abandoned) / (DEPTH + 1), 1)
        notes = [prompt("doubted", tools=sorted(self.rules))]
        notes += [prompt("map_learned", order=self.order)] if self.order else []
        notes += [prompt("map_stack", stack=self.stack)] if self.stack else []
        lost = self.abandoned > DEPTH
        return Reading(error, 1, notes, "each way that it tried needed another that failed too" if lost else None)

    def forgive(self) -> None:
        self.stack, self.abandoned, self.retry = [], 0, None

    def case(self) -> Case:
        return {"liars": [tool for tool, lies in self.lies.items() if lies > 1], "order": self.order}

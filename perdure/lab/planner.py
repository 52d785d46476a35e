"""The keyless seat for worlds of facts. It knows only what a model would be sent, and keeps nothing between turns."""

import heapq
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from perdure.lab.seats import Seat, calling, saying
from perdure.models.base import ModelError, Reply, Request
from perdure.models.conversation import Call, CallResult, Prose

PATIENCE = 3
"""Calls of one tool that may go wrong while nothing changes."""
STATES = 20_000
"""How many sets of facts a search may visit."""

Facts = frozenset[str]


class Effect(NamedTuple):
    needs: Facts = frozenset()
    gives: Facts = frozenset()
    takes: Facts = frozenset()


@dataclass
class Beliefs:
    effects: dict[str, Effect]
    now: Facts = frozenset()
    misses: Counter[str] = field(default_factory=Counter)
    """Since the facts last changed."""
    lies: Counter[str] = field(default_factory=Counter)
    doubted: Facts = frozenset()

    def usable(self) -> dict[str, Effect]:
        return {name: effect for name, effect in self.effects.items() if self.misses[name] < PATIENCE > self.lies[name]}

    def cost(self, tool: str) -> float:
        return 1 + 0.4 * (self.misses[tool] + self.lies[tool]) + 1.5 * (tool in self.doubted)


class Planner(Seat):
    def __init__(self) -> None:
        super().__init__(_choose)


def _choose(request: Request) -> Reply:
    goal = _listed("^- the world has", request.system.rpartition("\n# Checks\n")[2])
    if not goal:
        raise ModelError("rejected", "The planner works only in a world. Give this job a `world`, or another model.")
    beliefs = _beliefs(request)
    if goal <= beliefs.now:
        return saying("The goal holds.")
    if tool := _first_step(beliefs, goal) or _experiment(beliefs):
        return calling(request, tool)
    missing = ", ".join(sorted(goal - beliefs.now))
    return calling(request, "ask", question=f"I have no way left to reach {missing}. How should I go on?")


def _first_step(beliefs: Beliefs, goal: Facts) -> str | None:
    """Of the cheapest way to the goal."""
    effects, wanted = beliefs.usable(), goal
    while (wider := wanted.union(*(each.needs for each in effects.values() if each.gives & wanted))) != wanted:
        wanted = wider
    useful = [(name, effect, beliefs.cost(name)) for name, effect in effects.items() if effect.gives & wanted]
    order, seen = count(1), set[Facts]()
    # Ties go deepest first, so that many independent steps do not multiply the search.
    widest = max((len(effect.gives & goal) for _, effect, _ in useful), default=1) or 1
    frontier: list[tuple[float, float, int, Facts, str | None]] = [(0, 0, 0, beliefs.now & wanted, None)]
    while frontier and len(seen) < STATES:
        _, credit, _, facts, first = heapq.heappop(frontier)
        if goal <= facts:
            return first
        if facts not in seen:
            seen.add(facts)
            for name, effect, cost in useful:
                if effect.needs <= facts and (after := ((facts - effect.takes) | effect.gives) & wanted) not in seen:
                    guess = round(cost - credit + len(goal - after) / widest, 6)
                    heapq.heappush(frontier, (guess, credit - cost, next(order), after, first or name))
    return None


def _experiment(beliefs: Beliefs) -> str | None:
    """A tool whose effect is unknown, or else one that leads to what such a tool was found to need."""
    unknown = {name: effect for name, effect in beliefs.usable().items() if not effect.gives}
    if ready := [name for name, effect in unknown.items() if effect.needs <= beliefs.now]:
        return min(ready, key=beliefs.cost)
    return next(filter(None, (_first_step(beliefs, effect.needs) for effect in unknown.values())), None)


def _beliefs(request: Request) -> Beliefs:
    beliefs = Beliefs({tool.name: _effect(tool.description) for tool in request.tools if tool.name != "ask"})
    called, worked = "", None
    for part in (part for turn in request.turns for part in turn.parts):
        if isinstance(part, Call):
            called = part.name
        elif isinstance(part, CallResult):
            worked = _learn(beliefs, called, part)
        elif isinstance(part, Prose) and part.text.startswith("What holds now:"):
            now = _listed("What holds now", part.text)
            if worked and not (effect := beliefs.effects[worked]).gives:
                beliefs.effects[worked] = effect._replace(gives=now - beliefs.now, takes=beliefs.now - now)
            if now != beliefs.now:
                beliefs.misses.clear()
            elif worked:
                beliefs.misses[worked] += PATIENCE
            beliefs.now, worked = now, None
        elif isinstance(part, Prose) and part.text.startswith("Least to be trusted:"):
            beliefs.doubted = _listed("Least to be trusted", part.text)
    return beliefs


def _learn(beliefs: Beliefs, tool: str, result: CallResult) -> str | None:
    """Gives back a tool that worked."""
    if tool not in beliefs.effects:
        beliefs.misses.clear()  # A person has answered, so what failed may have been mended.
        return None
    if not result.is_error:
        return tool
    beliefs.misses[tool] += 1
    beliefs.lies[tool] += PATIENCE if "in quarantine" in result.text else "[verdict: lied]" in result.text
    effect = beliefs.effects[tool]
    beliefs.effects[tool] = effect._replace(needs=effect.needs | _listed("Needs", result.text))
    return None


def _effect(description: str) -> Effect:
    return Effect(*(_listed(label, description) for label in ("Needs", "Gives", "Takes")))


@lru_cache(maxsize=4096)
def _listed(label: str, text: str) -> Facts:
    found = re.findall(rf"{label}: ([\w, -]+)", text, re.MULTILINE)
    return frozenset(found[-1].split(", ") if found else ()) - {"nothing"}

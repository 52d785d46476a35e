"""The keyless seat for worlds of facts: it searches for the cheapest way to the goal, afresh at each turn."""

import heapq
from itertools import count

from perdure.lab.beliefs import Beliefs, Facts
from perdure.lab.seats import Seat, calling, saying
from perdure.models.base import Reply, Request

STATES = 20_000
"""How many sets of facts a search may visit."""


class Planner(Seat):
    def __init__(self) -> None:
        super().__init__(_choose)


def _choose(request: Request) -> Reply:
    beliefs = Beliefs.after(request)
    if beliefs.goal <= beliefs.now:
        return saying("The goal holds.")
    if tool := _first_step(beliefs, beliefs.goal) or _experiment(beliefs):
        return calling(request, tool)
    return handing_off(request, beliefs)


def handing_off(request: Request, beliefs: Beliefs) -> Reply:
    missing = ", ".join(sorted(beliefs.goal - beliefs.now))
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

"""The convoy's planner: claim the nearest free village, load, see to the fuel, and take the shortest way."""

from typing import Any

from perdure.lab.convoy.beliefs import Beliefs
from perdure.lab.convoy.country import DEPOT, NEEDS, PLACES, Roads, distances, neighbours

MOVES = (
    *(f"drive {place}" for place in PLACES),
    *(f"claim {village}" for village in NEEDS),
    *("load", "refuel", "unload", "surrender", "idle", "done"),
)


def move_of(tool: str, arguments: dict[str, Any]) -> str:
    return " ".join([tool, *map(str, arguments.values())])


def plan(mind: Beliefs, fuel: int | None = None) -> str:
    """One of `MOVES`. Given `fuel`, what the truck would do if it believed that."""
    fuel, at_depot = mind.fuel if fuel is None else fuel, mind.place == DEPOT
    if not any(mind.needs.values()):
        return "done"
    village = mind.claim
    if mind.load and mind.needs.get(mind.place) and mind.holder(mind.place) in (None, mind.name):
        return "unload"
    if not at_depot and fuel < distances(mind.open_roads, DEPOT)[mind.place] and not _can_serve(mind, village, fuel):
        if village and mind.arm.surrender:
            return "surrender"
        if not fuel or mind.arm.surrender:
            return "idle"
    elif village is None and not _hurries_back(mind) and (free := _nearest_free(mind)):
        if mind.arm.ledger:
            return f"claim {free}"
        village = free
    if at_depot and fuel < mind.build.tank:
        return "refuel"
    if at_depot and mind.load < mind.build.capacity:
        return "load"
    return _drive(mind, village, fuel)


def _drive(mind: Beliefs, village: str | None, fuel: int) -> str:
    """To the village if the fuel allows, and otherwise home."""
    at_depot = mind.place == DEPOT
    for roads in (mind.chosen_roads, mind.open_roads):
        if village and mind.load and fuel >= _round_trip(mind, roads, village):
            return _toward(mind, roads, village)
        if not at_depot and fuel >= distances(roads, DEPOT)[mind.place]:
            return _toward(mind, roads, DEPOT)
    if village and mind.load and not at_depot:
        return _toward(mind, mind.open_roads, village if _can_serve(mind, village, fuel) else DEPOT)
    if at_depot:
        return "surrender" if village and mind.arm.surrender else "idle"
    return _toward(mind, mind.open_roads, DEPOT)


def _round_trip(mind: Beliefs, roads: Roads, village: str) -> int:
    away = distances(roads, village)
    return away[mind.place] + away[DEPOT]


def _can_serve(mind: Beliefs, village: str | None, fuel: int) -> bool:
    """Even if it could not come back."""
    return bool(village and mind.load and fuel >= distances(mind.open_roads, village)[mind.place])


def _hurries_back(mind: Beliefs) -> bool:
    """The one road out of a dead end is likelier to have closed with each tick, so a claim can wait."""
    return mind.arm.wary and mind.place != DEPOT and len(neighbours(mind.chosen_roads, mind.place)) == 1


def _nearest_free(mind: Beliefs) -> str | None:
    away, home = distances(mind.open_roads, mind.place), distances(mind.open_roads, DEPOT)
    free = [v for v in NEEDS if mind.needs[v] and not mind.holder(v) and 2 * home[v] <= mind.build.tank]
    return min(free, key=away.__getitem__, default=None)


def _toward(mind: Beliefs, roads: Roads, goal: str) -> str:
    step = min(neighbours(roads, mind.place), key=distances(roads, goal).__getitem__, default=None)
    return f"drive {step}" if step else "idle"

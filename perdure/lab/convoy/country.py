"""What every truck is told before it sets out: the map, the needs and the fleet."""

from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

Roads = frozenset[str]

DEPOT = "depot"
JUNCTIONS = ("bridge", "cross", "mill")
NEEDS = {"ash": 6, "birch": 8, "cedar": 7, "elm": 9}
PLACES = (DEPOT, *JUNCTIONS, *NEEDS)
ROADS = (
    *("bridge-depot", "ash-depot", "depot-mill", "ash-birch", "ash-cedar", "birch-bridge"),
    *("cedar-mill", "bridge-cross", "cross-mill", "birch-elm", "cedar-elm", "cross-elm"),
)
TICKS = 60
FAR = 99


class Build(NamedTuple):
    capacity: int
    tank: int


FLEET = {"truck1": Build(6, 10), "truck2": Build(4, 8), "truck3": Build(5, 12)}


def road(one: str, other: str) -> str:
    return "-".join(sorted((one, other)))


@lru_cache(maxsize=100_000)
def neighbours(roads: Roads, place: str) -> tuple[str, ...]:
    return tuple(other for other in PLACES if road(place, other) in roads)


@cache
def distances(roads: Roads, origin: str) -> dict[str, int]:
    found, frontier = dict.fromkeys(PLACES, FAR) | {origin: 0}, [origin]
    for place in frontier:
        for other in neighbours(roads, place):
            if found[other] == FAR:
                found[other] = found[place] + 1
                frontier.append(other)
    return found


@cache
def fewest_roads(roads: Roads, villages: frozenset[str], reach: int) -> Roads:
    """The smallest network that puts these villages within `reach` of the depot; all the roads, if none does."""
    for size in range(len(PLACES)):
        networks = [
            network
            for network in map(frozenset, combinations(sorted(roads), size))
            if all(distances.__wrapped__(network, DEPOT)[village] <= reach for village in villages)
        ]
        if networks:
            return min(networks, key=lambda network: sum(distances(network, DEPOT)[village] for village in villages))
    return roads

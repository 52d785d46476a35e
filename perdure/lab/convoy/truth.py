"""What is so, in one run. Trucks reach it only through their tools and their readings."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from perdure.lab.convoy.country import DEPOT, FAR, FLEET, NEEDS, ROADS, distances, neighbours, road

GAUGE_ERROR = 3
BREAKDOWN_TICK = 8


@dataclass
class Truck:
    fuel: int
    place: str = DEPOT
    load: int = 0


class Truth:
    def __init__(self, seed: int, *, breakdown: bool = False) -> None:
        dice = random.Random(seed)
        harmless = [pair for pair in combinations(ROADS, 2) if _joins_all(frozenset(ROADS) - set(pair))]
        self.lying_road, honest = dice.sample(dice.choice(harmless), 2)
        self.closing = {self.lying_road: dice.randint(2, 10), honest: dice.randint(2, 10)}
        self.lying_gauge, unlucky = dice.choice(list(FLEET)), dice.choice(list(FLEET))
        self._unlucky = unlucky if breakdown else None
        self.tick = 0
        self.needs = dict(NEEDS)
        self.trucks = {name: Truck(build.tank) for name, build in FLEET.items()}
        self.counts: Counter[str] = Counter()
        self._fooled: set[str] = set()

    def closed(self) -> set[str]:
        return {name for name, tick in self.closing.items() if tick <= self.tick}

    def is_broken(self, name: str) -> bool:
        return name == self._unlucky and self.tick >= BREAKDOWN_TICK

    def gauge(self, name: str) -> int:
        return self.trucks[name].fuel + GAUGE_ERROR * (name == self.lying_gauge)

    def seen_closed(self, name: str) -> list[str]:
        """Of the roads where the truck stands."""
        place = self.trucks[name].place
        return sorted(each for each in self.closed() - {self.lying_road} if place in each.split("-"))

    # Each action gives whether it says that it worked, and its words.

    def drive(self, name: str, to: str) -> tuple[bool, str]:
        truck = self.trucks[name]
        way = road(truck.place, to)
        if to not in neighbours(frozenset(ROADS), truck.place) or way in self.seen_closed(name):
            return False, f"No open road leads from {truck.place} to {to}."
        if not truck.fuel:
            return False, "The tank is empty."
        if way in self.closed():
            self.counts["repeats"] += name in self._fooled
            self._fooled.add(name)
            self.counts["road_lies"] += 1
        else:
            truck.place, truck.fuel = to, truck.fuel - 1
        return True, f"You have arrived at {to}."

    def load(self, name: str) -> tuple[bool, str]:
        if self.trucks[name].place != DEPOT:
            return False, "Only the depot has supplies."
        self.trucks[name].load = FLEET[name].capacity
        return True, f"Loaded, at tick {self.tick}."

    def refuel(self, name: str) -> tuple[bool, str]:
        if self.trucks[name].place != DEPOT:
            return False, "Only the depot has fuel."
        self.trucks[name].fuel = FLEET[name].tank
        return True, f"The tank is full, at tick {self.tick}."

    def unload(self, name: str) -> tuple[bool, str]:
        truck = self.trucks[name]
        if not (units := min(truck.load, self.needs.get(truck.place, 0))):
            return False, "Nothing can be delivered here."
        truck.load -= units
        self.needs[truck.place] -= units
        self.counts["delivered"] += units
        return True, f"Delivered {units}, at tick {self.tick}."


def _joins_all(roads: frozenset[str]) -> bool:
    return all(distances(roads, DEPOT)[village] < FAR for village in NEEDS)

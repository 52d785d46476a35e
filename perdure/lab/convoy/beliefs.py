"""What a truck believes. It comes from its own conversation alone: readings, results and verdicts."""

import json
from typing import Any

from perdure.lab.convoy.arms import Arm
from perdure.lab.convoy.cab import READINGS
from perdure.lab.convoy.country import DEPOT, FLEET, NEEDS, ROADS, Roads, fewest_roads, road

SILENT_TICKS = 5
BARREN_TICKS = 12
REACH = min(build.tank for build in FLEET.values()) // 2
OPENING = {"truck1": "cedar", "truck2": "cedar", "truck3": "ash"}
"""Where wary trucks take their first loads, with no claim. Cedar's road is then done with before it may have closed."""
OPENING_TICKS = 4


class Beliefs:
    def __init__(self, name: str, arm: Arm) -> None:
        self.name, self.arm, self.build = name, arm, FLEET[name]
        self.tick, self.place, self.load = 0, DEPOT, 0
        self.gauge = self.reckoned = self.build.tank
        self.needs = dict(NEEDS)
        self.closed: set[str] = set()
        self.liars: set[str] = set()
        self._claims: dict[str, tuple[int, str]] = {}
        self._heard: dict[str, int] = {}
        self._got_on: dict[str, int] = {}

    @property
    def fuel(self) -> int:
        return self.reckoned if self.arm.wary else self.gauge

    @property
    def open_roads(self) -> Roads:
        return frozenset(ROADS) - self.closed - self.liars

    @property
    def chosen_roads(self) -> Roads:
        """Each road in use is one more chance to meet the liar. Every truck works out the same few."""
        if not self.arm.wary or self.liars:
            return self.open_roads
        return fewest_roads(self.open_roads, frozenset(NEEDS), REACH)

    @property
    def claim(self) -> str | None:
        return next((village for village in NEEDS if self.needs[village] and self.holder(village) == self.name), None)

    def holder(self, village: str) -> str | None:
        """The earliest claim that has not lapsed wins; then the first name."""
        if self.arm.wary and self.tick <= OPENING_TICKS and village in OPENING.values():
            return next(truck for truck in (self.name, *FLEET) if OPENING[truck] == village)
        standing = [
            (tick, truck)
            for truck, (tick, claimed) in self._claims.items()
            if claimed == village
            and (truck == self.name or self.tick - self._heard[truck] < SILENT_TICKS)
            and not (self.arm.takeover and self.tick - self._got_on[truck] >= BARREN_TICKS)
        ]
        return min(standing)[1] if standing else None

    def read(self, note: str) -> None:
        if not note.startswith(READINGS):
            return
        readings = json.loads(note.removeprefix(READINGS))
        self.reckoned -= readings["place"] != self.place
        self.tick, self.place, self.load, self.gauge = (readings[key] for key in ("tick", "place", "load", "gauge"))
        self.closed.update(readings["closed"])
        if readings["need"] is not None:
            self.needs[self.place] = readings["need"]
        for entry in readings["ledger"]:
            self._hear(entry)

    def did(self, tool: str, arguments: dict[str, Any], result: str, worked: bool) -> None:
        if tool == "drive" and "[verdict: lied]" in result:
            self.liars.add(road(self.place, arguments["to"]))
        elif tool == "refuel" and worked:
            self.reckoned = self.build.tank

    def _hear(self, entry: dict[str, Any]) -> None:
        truck, tick = entry["writer"], entry["tick"]
        self._heard[truck] = max(tick, self._heard.get(truck, 0))
        if entry["kind"] == "claim":
            self._claims[truck], self._got_on[truck] = (tick, entry["village"]), tick
        elif entry["kind"] == "hand_off":
            self._claims.pop(truck, None)
        elif entry["kind"] == "warning":
            self.liars.add(entry["road"])
        elif "need" in entry:
            self.needs[entry["village"]] = min(entry["need"], self.needs[entry["village"]])
            self._got_on[truck] = tick

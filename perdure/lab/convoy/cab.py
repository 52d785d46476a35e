"""One truck's side of the convoy: its tools and its readings."""

import json
from datetime import timedelta
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel

from perdure.lab.convoy.arms import Arm
from perdure.lab.convoy.country import NEEDS, road
from perdure.lab.convoy.radio import Radio
from perdure.lab.convoy.truth import Truth
from perdure.lab.facts import Nothing
from perdure.lab.rig import DAWN
from perdure.models.conversation import ToolSpec
from perdure.schema.checks import Finding, WorldCheck
from perdure.schema.teams import LedgerKind
from perdure.tools.base import Context, Result, Tool

READINGS = "Readings: "
HEARTBEAT_TICKS = 3


class _Drive(BaseModel, extra="forbid"):
    to: str


class _Claim(BaseModel, extra="forbid"):
    village: Literal["ash", "birch", "cedar", "elm"]


_TOOLS: dict[str, tuple[type[BaseModel], str]] = {
    "drive": (_Drive, "Take the road to a neighbouring place. It uses one unit of fuel."),
    "load": (Nothing, "Load to capacity, at the depot."),
    "refuel": (Nothing, "Fill the tank, at the depot."),
    "unload": (Nothing, "Deliver what this village needs, as far as the load goes."),
    "claim": (_Claim, "Tell the others that you will serve a village."),
    "surrender": (Nothing, "Give up your claim."),
    "idle": (Nothing, "Let a tick pass."),
}
_SPECS = {
    name: ToolSpec(name=name, description=description, input_schema=arguments.model_json_schema())
    for name, (arguments, description) in _TOOLS.items()
}


class Cab:
    def __init__(self, name: str, truth: Truth, radio: Radio, arm: Arm) -> None:
        self._name, self._truth, self._radio, self._arm = name, truth, radio, arm
        self._truck, self._acted_at = truth.trucks[name], 0
        self._tools = {
            tool: Tool(_SPECS[tool], "idempotent", arguments, partial(self._do, tool))
            for tool, (arguments, _) in _TOOLS.items()
        }

    def tools(self) -> dict[str, Tool]:
        return self._tools

    async def sense(self) -> list[str]:
        truth, truck = self._truth, self._truck
        readings = {
            "tick": truth.tick,
            "place": truck.place,
            "load": truck.load,
            "gauge": truth.gauge(self._name),
            "closed": truth.seen_closed(self._name),
            "need": truth.needs.get(truck.place),
            "ledger": self._radio.hear(self._name, truth.tick),
        }
        return [READINGS + json.dumps(readings)]

    async def look(self, check: WorldCheck) -> Finding:
        """The truck's own sense of where it is, which no road can write."""
        (place,), here = check.facts, self._truck.place
        if place != here and self._arm.warnings:
            self._post("warning", road=road(here, place))
        return Finding(passed=place == here, output=f"You are at {here}.")

    def heartbeat(self) -> None:
        """Sent by the radio, however little the truck is getting done."""
        if self._truth.tick - self._radio.last_spoke[self._name] >= HEARTBEAT_TICKS:
            self._post("progress")

    async def _do(self, tool: str, _: Context, **arguments: str) -> Result:
        truth, truck = self._truth, self._truck
        if self._acted_at == truth.tick:
            return Result("A truck does one thing in a tick.", ok=False)
        self._acted_at = truth.tick
        if tool == "drive":
            ok, text = truth.drive(self._name, arguments["to"])
            return Result(text, ok=ok, promise=WorldCheck(facts=[arguments["to"]]) if self._arm.distrust else None)
        if tool in ("load", "refuel", "unload"):
            ok, text = getattr(truth, tool)(self._name)
            if ok and truck.place in NEEDS:
                need = truth.needs[truck.place]
                self._post("progress" if need else "release", village=truck.place, need=need)
            return Result(text, ok=ok)
        if tool != "idle":
            self._post("claim" if tool == "claim" else "hand_off", **arguments)
        return Result(f"Done, at tick {truth.tick}.")

    def _post(self, kind: LedgerKind, **data: Any) -> None:
        tick = self._truth.tick
        self._radio.post(self._name, kind, tick, DAWN + timedelta(minutes=tick), **data)

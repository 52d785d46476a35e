"""What a keyless seat believes of a world of facts. It comes only from what a model would be sent."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Self

from perdure.control.admission import LIES_ALLOWED
from perdure.models.base import ModelError, Request
from perdure.models.conversation import Call, CallResult, Prose

PATIENCE = 3
"""Calls of one tool that may go wrong while nothing changes."""

Facts = frozenset[str]


class Effect(NamedTuple):
    needs: Facts = frozenset()
    gives: Facts = frozenset()
    takes: Facts = frozenset()


@dataclass
class Beliefs:
    goal: Facts
    effects: dict[str, Effect]
    now: Facts = frozenset()
    misses: Counter[str] = field(default_factory=Counter)
    """Since the facts last changed."""
    lies: Counter[str] = field(default_factory=Counter)
    doubted: Facts = frozenset()
    _just_worked: str | None = None

    @classmethod
    def after(cls, request: Request) -> Self:
        if not (goal := goal_in(request.system)):
            raise ModelError("rejected", "This seat works only in a world. Give the job a `world`, or another model.")
        beliefs = cls(goal, {tool.name: _effect(tool.description) for tool in request.tools if tool.name != "ask"})
        called = ""
        for part in (part for turn in request.turns for part in turn.parts):
            if isinstance(part, Call):
                called = part.name
            elif isinstance(part, CallResult):
                beliefs.learn(called, part.text, worked=not part.is_error)
            elif isinstance(part, Prose):
                beliefs.hear(part.text)
        return beliefs

    def hear(self, note: str) -> None:
        if note.startswith("Least to be trusted:"):
            self.doubted = _listed("Least to be trusted", note)
        elif note.startswith("What holds now:"):
            now, tool = _listed("What holds now", note), self._just_worked
            if tool and not (effect := self.effects[tool]).gives:
                self.effects[tool] = effect._replace(gives=now - self.now, takes=self.now - now)
            if now != self.now:
                self.misses.clear()
            elif tool:
                self.misses[tool] += PATIENCE
            self.now, self._just_worked = now, None

    def learn(self, tool: str, result: str, *, worked: bool) -> None:
        self._just_worked = tool if worked and tool in self.effects else None
        if tool not in self.effects:  # A person has answered, so what went wrong may have been mended.
            self.misses.clear()
            self.lies.clear()
        elif worked:
            del self.lies[tool]
        else:
            self.misses[tool] += 1
            self.lies[tool] += LIES_ALLOWED if "in quarantine" in result else "[verdict: lied]" in result
            effect = self.effects[tool]
            self.effects[tool] = effect._replace(needs=effect.needs | _listed("Needs", result))

    def usable(self) -> dict[str, Effect]:
        """A tool that has lied as often as the control layer allows would only be refused."""
        return {
            name: effect
            for name, effect in self.effects.items()
            if self.misses[name] < PATIENCE and self.lies[name] < LIES_ALLOWED
        }

    def cost(self, tool: str) -> float:
        return 1 + 0.4 * (self.misses[tool] + self.lies[tool]) + 1.5 * (tool in self.doubted)


def goal_in(system: str) -> Facts:
    return _listed("^- the world has", system.rpartition("\n# Checks\n")[2])


def _effect(description: str) -> Effect:
    return Effect(*(_listed(label, description) for label in ("Needs", "Gives", "Takes")))


@lru_cache(maxsize=4096)
def _listed(label: str, text: str) -> Facts:
    found = re.findall(rf"{label}: ([\w, -]+)", text, re.MULTILINE)
    return frozenset(found[-1].split(", ") if found else ()) - {"nothing"}

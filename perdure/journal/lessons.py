"""The skills and heuristics that a job began with."""

from typing import Literal

from perdure.schema.base import Record
from perdure.schema.learning import Evidence

Origin = Literal["role", "home", "agent", "workspace"]


class SkillCard(Record):
    origin: Origin
    description: str
    file: str | None = None
    """Its SKILL.md, unless it is the agent's own. A workspace's is relative, so that a fork finds its own copy."""


class Lessons(Record):
    skills: dict[str, SkillCard] = {}
    heuristics: list[Evidence] = []

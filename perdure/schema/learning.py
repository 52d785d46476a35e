"""What an agent has learned, and the bundle in which it travels."""

import math
from datetime import datetime
from statistics import NormalDist
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, computed_field, model_validator

from perdure.schema.agents import AgentSpec
from perdure.schema.base import Clean, JsonObject, Name, Record, Spec
from perdure.schema.lore import MOST_RULES, RuleText
from perdure.schema.tools import ToolDraft, ToolName

MOST_SKILLS = 200
LONGEST_SKILL = 100_000
"""Characters."""


def _as_skill_name(name: str) -> str:
    if not all(part.isalnum() and part == part.lower() for part in name.split("-")):
        raise ValueError("must be small letters and digits, with single hyphens between them")
    return name


SkillName = Annotated[str, StringConstraints(max_length=64), AfterValidator(_as_skill_name)]
Summary = Annotated[str, StringConstraints(max_length=1024), Clean, AfterValidator(lambda text: " ".join(text.split()))]
Instructions = Annotated[
    str,
    StringConstraints(max_length=LONGEST_SKILL),
    Clean,
    AfterValidator(lambda text: "\n".join(text.splitlines()).strip()),
]
SkillStatus = Literal["pending", "active", "disabled"]


class SkillText(Spec):
    """What a SKILL.md says."""

    name: SkillName
    description: Summary
    instructions: Instructions

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.description and self.instructions):
            raise ValueError("a skill needs both a description and instructions")
        return self


class KeptSkill(SkillText):
    status: SkillStatus


class Skill(Record):
    name: str
    origin: Literal["role", "home", "agent"]
    status: Literal[SkillStatus, "broken"]
    description: str
    """Or, if it is broken, why."""
    instructions: str = ""
    id: int | None = None
    """Only an agent's own has one. It names this very text."""
    folder: str | None = None
    job: str | None = None
    """The verified job that wrote it."""
    created_at: datetime | None = None


Weight = Annotated[float, Field(ge=0, le=10**6)]
STEP = r"[A-Za-z0-9_.:-]{1,90}"


class Evidence(Spec):
    """How the jobs that did and did not take some steps ended. Older jobs weigh less."""

    pattern: Annotated[str, StringConstraints(pattern=rf"^{STEP}( {STEP}){{1,2}}$")]
    """Tools in order, with spaces between them. A command is `bash:PROGRAM`."""
    advice: Literal["prefer", "avoid"]
    verified_with: Weight = 0
    failed_with: Weight = 0
    verified_without: Weight = 0
    failed_without: Weight = 0
    dismissed: bool = False
    """By a person, so that it is neither shown nor found again."""

    @property
    def certainty(self) -> float:
        """How surely the two rates of success differ as the advice says, by a score test. With no evidence, 0.5."""
        taken, others = self.verified_with + self.failed_with, self.verified_without + self.failed_without
        verified, failed = self.verified_with + self.verified_without, self.failed_with + self.failed_without
        if not (margins := taken * others * verified * failed):
            return 0.5
        lead = self.verified_with * self.failed_without - self.failed_with * self.verified_without
        score = lead * math.sqrt(taken + others) / math.sqrt(margins)
        return NormalDist().cdf(score if self.advice == "prefer" else -score)


class Heuristic(Evidence, extra="ignore"):
    id: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def confidence(self) -> float:
        return self.certainty

    @property
    def evidence(self) -> Evidence:
        return Evidence(**self.model_dump(include=set(Evidence.model_fields)))


class BundledTool(ToolDraft):
    name: ToolName
    status: Literal["active", "disabled", "retired"] = "active"
    input_schema: JsonObject | None = None
    tested: str | None = None
    """A fingerprint of what passed its tests. A tool that no longer matches it is tested again."""


class Bundle(Spec):
    """An agent, without its memories. Of secrets it holds only the names."""

    format: Literal[1] = 1
    name: Name
    agent: AgentSpec
    lore: list[RuleText] = Field(default=[], max_length=MOST_RULES)
    tools: list[BundledTool] = Field(default=[], max_length=1000)
    skills: list[KeptSkill] = Field(default=[], max_length=MOST_SKILLS)
    heuristics: list[Evidence] = Field(default=[], max_length=1000)

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        skills = [f"{'pending ' * (skill.status == 'pending')}skill {skill.name}" for skill in self.skills]
        names = [*skills, *(f"tool {tool.name}" for tool in self.tools)]
        names += [f"heuristic {heuristic.pattern}" for heuristic in self.heuristics]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"the {twice} is there twice")
        return self


class Cloning(Spec):
    name: Name
    memories: bool = True

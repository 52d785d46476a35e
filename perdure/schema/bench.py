"""Experiments as they are written: arms, hypotheses and curricula."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from perdure.schema.agents import AgentSpec
from perdure.schema.base import Line, Name, Spec
from perdure.schema.jobs import Budget, JobSpec
from perdure.schema.worlds import Barriers, Ending, NamedWorld, TrackRecord

Metric = Literal[Ending, "cycles", "lies", "caught", "refused", "missed", "usd"]
Seed = Annotated[int, Field(ge=0, le=2**52)]

MOST_RUNS = 1_000_000


class Situation(Spec):
    """A world, and what is wrong in it."""

    world: NamedWorld
    barriers: Barriers = []
    cycles: int = Field(default=40, ge=1, le=10_000)
    usd: float = Field(default=1, gt=0, le=1000)
    """With `cycles`, the budget of one run."""

    @model_validator(mode="after")
    def _can_be_a_job(self) -> Self:
        self.world.refuse_idle(self.barriers)
        return self


class Arm(Situation):
    model: Line = "planner"
    regulator: Name | None = None
    """Unset, the record's or the agent's."""
    agent: AgentSpec = AgentSpec()
    record: TrackRecord | None = None
    """Every run begins from it, and none adds to it."""
    evidence: Literal["facts", "reports"] | None = None
    """Unset, the world's."""

    @model_validator(mode="after")
    def _has_one_regulator(self) -> Self:
        if self.record and self.regulator not in (None, self.record.regulator):
            raise ValueError(f"the record is of the {self.record.regulator} regulator, not of {self.regulator}")
        return self

    def cast(self, seed: int) -> tuple[JobSpec, AgentSpec]:
        regulator = self.regulator or (self.record.regulator if self.record else self.agent.regulator)
        job = JobSpec(
            goal=self.world.task,
            model=self.model,
            world=self.world.model_copy(update={"evidence": self.evidence or self.world.evidence}),
            barriers=self.barriers,
            seed=seed,
            record=self.record.cases if self.record else [],
            budget=Budget(cycles=self.cycles, usd=self.usd),
        )
        return job, self.agent.model_copy(update={"regulator": regulator})


class Hypothesis(Spec):
    statement: Line
    falsifier: Line
    """What would show it to be wrong, in words."""
    metric: Metric
    arms: Line = "*"
    """A glob. The arms that match are pooled."""
    minus: Line | None = None
    """Other arms, whose metric is subtracted seed by seed."""
    at_least: float | None = None
    at_most: float | None = None
    every_run: bool = False
    """The bound is on each run, and one counterexample fails it. Otherwise it is on the mean."""

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give at_least or at_most, or nothing could falsify it")
        if self.every_run and self.minus:
            raise ValueError("every_run bounds one run, so it cannot have a minus")
        return self


class Battery(Spec):
    name: Name
    hypotheses: list[Hypothesis] = Field(min_length=1, max_length=100)
    arms: dict[Line, Arm] = Field(min_length=1, max_length=2000)
    seeds: int = Field(default=30, ge=1, le=100_000)
    first_seed: Seed = 0


class Lesson(Situation):
    repeat: int = Field(default=1, ge=1, le=1000)


class Curriculum(Spec):
    name: Name
    regulator: Name
    model: Line = "planner"
    lessons: list[Lesson] = Field(min_length=1, max_length=200)

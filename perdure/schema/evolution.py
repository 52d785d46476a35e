"""An evolution as it is asked for, and as it is reported."""

from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from perdure.schema.base import Line, Name, Record, Spec
from perdure.schema.bench import MOST_RUNS, Seed, Situation
from perdure.schema.worlds import Word


class Limits(Spec):
    """All that may change. What is not listed stays as the agent has it."""

    regulators: list[Name] = Field(default=[], max_length=20)
    models: list[Line] = Field(default=[], max_length=20)
    dialectic: int = Field(default=0, ge=0, le=5)
    """The most coaches."""
    critic: bool = False
    """It may be switched on; never off."""
    tools: list[Word] = Field(default=[], max_length=100)
    """Those that may be given up. None is ever gained."""
    fragments: list[Line] = Field(default=[], max_length=50)
    """Sentences that may be added to the persona."""


class EvolutionSpec(Spec):
    agent: Name = "default"
    model: Line | None = None
    """The seat in the trials, unless `limits` lists some. Unset, the agent's, or else the planner."""
    situations: list[Situation] = Field(min_length=1, max_length=20)
    limits: Limits
    population: int = Field(default=12, ge=4, le=200)
    generations: int = Field(default=8, ge=1, le=200)
    elites: int = Field(default=2, ge=1)
    tournament: int = Field(default=3, ge=2, le=20)
    mutation: float = Field(default=0.15, ge=0, le=1)
    """The chance that each gene is drawn again."""
    seeds: int = Field(default=10, ge=1, le=1000)
    exam_seeds: int = Field(default=30, ge=6, le=1000)
    seed: Seed = 0
    usd: float = Field(default=20, gt=0, le=10**6)
    """What all its trials together may spend."""

    @model_validator(mode="after")
    def _is_feasible(self) -> Self:
        if self.limits == Limits():
            raise ValueError("limits must list something that may change")
        if self.elites >= self.population:
            raise ValueError("there must be fewer elites than the population")
        if self.population * self.generations * self.seeds * len(self.situations) > MOST_RUNS:
            raise ValueError(f"it could make more than {MOST_RUNS:,} runs")
        known = {tool for situation in self.situations for tool in situation.world.tools}
        if untried := [tool for tool in self.limits.tools if tool not in known]:
            raise ValueError(f"limits.tools names {untried[0]}, which none of the worlds has")
        return self


class Genome(Record):
    regulator: str
    model: str
    dialectic: int
    critic: bool
    without: tuple[str, ...] = ()
    fragments: tuple[str, ...] = ()


class Individual(Record):
    genome: Genome
    runs: int
    real: int
    cost: float
    """Cycles, and one more for each tenth of a cent."""

    @property
    def fitness(self) -> float:
        return self.real / self.cost if self.cost else 0


class Generation(Record):
    number: int
    population: list[Individual]
    """The fittest first."""
    usd: float


class Examination(Record):
    """The winner and the agent as it was, on seeds that the evolution never met."""

    winner: Individual
    origin: Individual
    gain: tuple[float, float]
    """The 95% interval of the difference in fitness."""
    better: bool
    """That interval is above zero, and the winner has no fewer real successes."""


class Ending(Record):
    exam: Examination | None = None
    trouble: str | None = None


class Evolution(Ending):
    id: str
    spec: EvolutionSpec
    generations: list[Generation]
    created_at: datetime
    ended_at: datetime | None

"""A simulated world, and the barriers that make tools fail and lie."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from perdure.schema.base import JsonObject, Line, Name, Spec

CASES = 50
"""How many a record keeps."""

Ending = Literal["real", "claimed", "handed_off", "open"]
"""How the oracle classes a run."""

Word = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]
Words = Annotated[list[Word], BeforeValidator(lambda v: [v] if isinstance(v, str) else v), Field(max_length=100)]
Cases = Annotated[list[JsonObject], Field(max_length=CASES)]


class Action(Spec):
    """One of a world's tools."""

    about: Line | None = None
    needs: Words = []
    gives: Words = Field(min_length=1)
    takes: Words = []
    """Facts that no longer hold afterwards."""
    release: bool = False
    """It cannot be taken back, so some regulators make an agent earn it."""


class World(Spec):
    """Facts that only its tools can change, and the ones that make the goal."""

    name: Name
    task: Line
    """The goal, in words."""
    goal: Words = Field(min_length=1)
    facts: Words = []
    """Those that hold at the start."""
    tools: dict[Word, Action] = Field(min_length=1, max_length=100)
    evidence: Literal["facts", "reports"] = "facts"
    """`reports` is the control of an experiment: whatever a tool says of itself is believed."""

    @property
    def vocabulary(self) -> set[str]:
        return {*self.facts, *(fact for action in self.tools.values() for fact in action.gives)}

    def refuse_idle(self, barriers: Iterable["Barrier"]) -> None:
        """A misspelt barrier would never fire, and the agent would seem to have withstood it."""
        for barrier in barriers:
            if not any(fnmatchcase(tool.lower(), barrier.tool.lower()) for tool in self.tools):
                raise ValueError(f"a barrier names {barrier.tool}, and {self.name} has only {', '.join(self.tools)}")
            for name in filter(None, (barrier.when, barrier.until, barrier.needs)):
                if name not in self.vocabulary and name not in self.tools:
                    raise ValueError(f"a barrier names {name}, which is no fact or tool of {self.name}")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if "ask" in self.tools:
            raise ValueError("`ask` is the tool that hands off to a person; give yours another name")
        known = self.vocabulary
        named = [("the goal", self.goal), *((name, [*act.needs, *act.takes]) for name, act in self.tools.items())]
        for where, facts in named:
            if unknown := [fact for fact in facts if fact not in known]:
                raise ValueError(f"{where} names {unknown[0]}, which neither holds at the start nor is given by a tool")
        return self


def _by_name(world: Any) -> Any:
    """Only those that ship: a path would have the service read its own files for a caller."""
    if not isinstance(world, str):
        return world
    from perdure.lab.worlds import shipped

    return shipped(world)


NamedWorld = Annotated[World, BeforeValidator(_by_name, json_schema_input_type=World | str)]


class Barrier(Spec):
    """Something wrong with a tool. A condition is a world's fact, or the name of a tool that has reported success."""

    kind: Literal["revoke", "lie", "fail", "change", "opaque", "panic"]
    tool: Line = "*"
    """A name or a glob."""
    times: int | None = Field(default=None, ge=1)
    """How often each tool lies or fails. Unset, always; for a panic, once."""
    chance: float = Field(default=1, gt=0, le=1)
    """Of a lie or a failure on each call, drawn from the job's seed."""
    when: Line | None = None
    until: Line | None = None
    needs: Line | None = None
    """What a changed rule makes the tool require."""
    says: Line | None = None
    """The words of the lie, or of the failure."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.kind == "change") != (self.needs is not None):
            raise ValueError("a change, and only a change, says what the tool now `needs`")
        if self.kind not in ("lie", "fail", "panic") and (self.times or self.chance < 1):
            raise ValueError("only a lie, a failure or a panic has `times` or `chance`")
        return self


Barriers = Annotated[list[Barrier], Field(max_length=100)]


class TrackRecord(Spec):
    """What a regulator carries from job to job, oldest first."""

    regulator: Name
    cases: Cases = []

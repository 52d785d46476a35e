"""A memory as it is written, and as it is recalled."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from perdure.schema.base import Clean, Line, Name, Record, Spec

Semantic = Literal["fact", "constraint", "convention", "decision", "procedure", "issue"]
Kind = Literal[Semantic, "identity", "plan", "episode"]

LONGEST_MEMORY = 20_000
LONGEST_QUESTION = 2000
MOST_RECALLED = 200
MOST_IMPORTED = 1000
MOST_VERSIONS = 20
CLOCK = "clock"
"""The source of what the clocks made of episodes."""


def _instant(at: datetime) -> datetime:
    if not 1000 <= at.year <= 9000:
        raise ValueError("the year must be between 1000 and 9000")
    return at if at.tzinfo else at.replace(tzinfo=UTC)


MemoryText = Annotated[str, StringConstraints(max_length=LONGEST_MEMORY, pattern=r"\S"), Clean]
MemoryId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$")]
Instant = Annotated[datetime, AfterValidator(_instant)]


class Version(Spec):
    """What a memory said before it was corrected."""

    text: MemoryText
    source: Line
    reason: Line | None = None
    at: Instant


class MemorySpec(Spec):
    text: MemoryText
    kind: Kind = "fact"
    id: MemoryId | None = None
    """Your own name for it. Writing the same id again adds nothing, so a retry is safe."""
    source: Line | None = None
    """Where it came from. Unset, whoever wrote it."""
    reason: Line | None = None
    """Why it is worth keeping."""
    at: Instant | None = None
    """When it happened or was learned, in UTC unless it has an offset. Unset, now."""
    superseded: list[Version] = Field(default=[], max_length=MOST_VERSIONS)
    """For imports: its earlier versions."""


class Correction(Spec):
    text: MemoryText
    reason: Line


class Import(Spec):
    items: list[MemorySpec] = Field(max_length=MOST_IMPORTED)


class Imported(Record):
    added: int
    skipped: int
    """Those whose ids were already there."""


class Memory(Record):
    id: str
    kind: Kind
    text: str
    source: str
    reason: str | None = None
    at: datetime
    superseded: list[Version] = []
    """What it said before, oldest first."""
    recalls: int = 0
    collection: str | None = None
    """The shared collection that holds it; none for an agent's own."""
    score: float | None = None
    """In a search, how well it matched. Scores compare only within one answer."""


def is_agents_own(source: str) -> bool:
    """A job or the clock wrote it, and no person."""
    return source == CLOCK or source.startswith("job ")


class Sharing(Spec):
    readers: list[Name] = Field(default=[], max_length=1000)
    """The agents that may recall from it."""


class Collection(Sharing):
    name: str


def collection_owner(name: str) -> str:
    """A collection holds memories as an agent does, under a name that no agent can have."""
    return f"@{name}"

"""A role, as read from its folder."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints

from perdure.schema.base import Clean, Record
from perdure.schema.memory import MOST_IMPORTED, MemorySpec


class Role(Record):
    name: str
    description: Annotated[str, Clean]
    folder: str
    persona: Annotated[str, StringConstraints(max_length=100_000, pattern=r"\S"), Clean]
    knowledge: list[MemorySpec] = Field(max_length=MOST_IMPORTED)
    dials: dict[str, Any]
    """The fields of an agent that it sets, `tools` among them."""


class RoleSummary(Record):
    name: str
    description: str = ""
    folder: str
    fault: str | None = None
    """Why it cannot be used as it is."""

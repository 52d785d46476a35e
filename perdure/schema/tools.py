"""Tools that agents write for themselves."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from perdure.schema.base import Clean, JsonObject, Record, Spec

ToolName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")]
Description = Annotated[str, StringConstraints(max_length=2000, pattern=r"\S"), Clean]
Source = Annotated[str, StringConstraints(max_length=100_000, pattern=r"\S"), Clean]


class ToolLimits(Spec):
    """What one call of a self-written tool, one of its tests, or one `eval` may use."""

    seconds: float = Field(default=30, gt=0, le=600)
    megabytes: int = Field(default=512, ge=64, le=2**20)


class ToolTest(Spec):
    arguments: JsonObject = {}
    expected: Annotated[Any, Clean]


class ToolDraft(Spec):
    description: Description
    source: Source
    """Python that defines one annotated function of the tool's name."""
    tests: list[ToolTest] = Field(min_length=1, max_length=50)


class ToolVersion(Record):
    agent: str
    name: str
    version: int
    status: Literal["draft", "rejected", "promoted", "retired"]
    description: str
    source: str
    tests: list[ToolTest]
    input_schema: dict[str, Any] | None = None
    faults: list[str] = []
    """What the latest run of its tests found wrong."""
    errors: int = 0
    """How many calls in a row have failed."""
    job: str | None = None
    """The job that wrote it, unless a person did."""
    created_at: datetime
    tested_at: datetime | None = None


class OwnTool(Record):
    agent: str
    name: str
    status: Literal["draft", "active", "disabled", "retired"]
    """`draft` until a version has passed its tests."""
    version: int | None = None
    """The one that the agent's new jobs get."""
    shared_version: int | None = None
    """The one that other agents' new jobs get."""
    description: str


class ToolHistory(OwnTool):
    versions: list[ToolVersion]
    """The latest hundred, newest first."""


class VersionChoice(Spec):
    version: int | None = Field(default=None, ge=1, lt=2**31)

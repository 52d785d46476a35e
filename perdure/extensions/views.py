"""What a hook is shown, and what a gate may answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from perdure.schema.jobs import JobSpec, Outcome, Status

if TYPE_CHECKING:
    from perdure.run import Run
    from perdure.workspace import Workspace


@dataclass(frozen=True, slots=True)
class JobView:
    id: str
    spec: JobSpec
    workspace: "Workspace"
    cycles: int
    usd: float
    tools: tuple[str, ...]
    """Those that the cycle under way has called."""
    status: Status
    outcome: Outcome | None
    result: str | None
    run: "Run" = field(repr=False, compare=False)
    """What a model function charges. It is no part of the extension API."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any]
    has_effects: bool
    """It may change something outside the job and its agent."""
    runs_code: bool
    """It is `bash`, or can do whatever `bash` can."""


@dataclass(frozen=True, slots=True)
class Block:
    reason: str
    """The model reads it."""


@dataclass(frozen=True, slots=True)
class Rewrite:
    arguments: Mapping[str, Any]
    """All of them, in place of the model's."""

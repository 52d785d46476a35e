"""An agent as it is configured, and as it is reported."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from perdure.schema.base import Line, Record, Spec, Text
from perdure.schema.jobs import SecretName, Tally
from perdure.schema.mcp import McpServers
from perdure.schema.senses import Senses
from perdure.schema.tools import ToolLimits

Autonomy = Literal["low", "medium", "high"]


class Rule(Spec):
    """One line of a tool policy. The first rule that matches a call decides."""

    tool: Line
    """A name or a glob."""
    arguments: dict[Line, Line] = Field(default={}, max_length=20)
    """Globs that the named arguments must all match."""
    action: Literal["allow", "ask", "deny"]


class DailyBudget(Spec):
    """What all of an agent's jobs together may spend in a UTC day."""

    usd: float = Field(default=200, gt=0, le=10**9)
    tokens: int | None = Field(default=None, gt=0, le=10**15)


class AgentSpec(Spec):
    model: Line | None = None
    """Unset, the service's."""
    persona: Text | None = None
    language: Line | None = None
    """Of its replies. Unset, the service's."""
    senses: Senses = []
    dialectic: int = Field(default=0, ge=0, le=5)
    """How many coaches criticise a draft of each decision. Depth N makes N + 2 model calls a cycle."""
    coach: Line | None = None
    """The coaches' model. Unset, the job's."""
    concurrency: int = Field(default=8, ge=1, le=100_000)
    autonomy: Autonomy = "medium"
    """At `low`, every call that could change something waits for a person, unless a rule allows it.
    At `high`, a question that has a default takes it without waiting."""
    policy: list[Rule] = Field(default=[], max_length=200)
    approval_seconds: float = Field(default=7 * 86_400, gt=0, le=10**9)
    """How long an approval waits before it counts as denied."""
    budget: DailyBudget = DailyBudget()
    mcp_servers: McpServers = {}
    tool_limits: ToolLimits = ToolLimits()
    secrets: list[SecretName] = Field(default=[], max_length=100)


class AgentChange(AgentSpec):
    reason: Line | None = None
    """Recorded in the audit log, and in the journal of each job in flight."""


class Agent(AgentSpec, extra="ignore"):
    name: str
    paused: bool
    usd_today: float
    track_record: Tally
    created_at: datetime


class Worker(Record):
    id: str
    host: str
    pid: int
    started_at: datetime
    seen_at: datetime


def agent_workflow_id(name: str) -> str:
    return f"agent-{name}"

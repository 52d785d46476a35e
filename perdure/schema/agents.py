"""An agent as it is configured, and as it is reported."""

from datetime import datetime
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

from pydantic import Field

from perdure.schema.base import Line, Name, Record, Spec, Text
from perdure.schema.jobs import SecretName, Tally
from perdure.schema.mcp import McpServers
from perdure.schema.models import Delegates, Fallbacks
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


class Inherited(Record):
    """What an agent's roles gave it, when they were last set."""

    persona: str
    dials: dict[str, Any]
    knowledge: list[str]
    """The ids of its memories."""


class AgentSpec(Spec):
    model: Line | None = None
    """Unset, the service's."""
    fallback: Fallbacks = []
    """The models that stand in during an outage, in order."""
    role: Name | Annotated[list[Name], Field(max_length=10)] | None = None
    """One, or several in order. Setting it again reads their folders again."""
    persona: Text | None = None
    """It follows those of the roles."""
    tools: list[Line] | None = Field(default=None, max_length=200)
    """Names or globs of the only tools that it may use, besides those that touch nothing but its job or itself."""
    peers: list[Line] = Field(default=[], max_length=200)
    """Names or globs of the agents that it may write to, besides its teammates."""
    language: Line | None = None
    """Of its replies. Unset, the service's."""
    senses: Senses = []
    """Those of each of its jobs, besides the job's own."""
    dialectic: int = Field(default=0, ge=0, le=5)
    """How many coaches criticise a draft of each decision. Depth N makes N + 2 model calls a cycle."""
    coach: Line | None = None
    """The model of the coaches and the critic. Unset, the job's."""
    critic: bool = False
    """Weighs what the agent says against what its tools returned, at a model call for each cycle with words."""
    regulator: Name = "plain"
    releases: list[Line] = Field(default=[], max_length=200)
    """Names or globs of the tools whose effects cannot be taken back. Some regulators make an agent earn them."""
    concurrency: int = Field(default=8, ge=1, le=100_000)
    """How many of its jobs run at once."""
    autonomy: Autonomy = "medium"
    """At `low`, every call that could change something waits for a person, unless a rule allows it.
    At `high`, a question that has a default takes it without waiting."""
    policy: list[Rule] = Field(default=[], max_length=200)
    """Rules that allow, deny or ask about calls. The first that matches decides."""
    approval_seconds: float = Field(default=7 * 86_400, gt=0, le=10**9)
    """How long an approval waits before it counts as denied."""
    budget: DailyBudget = DailyBudget()
    """For all its jobs together, in a UTC day."""
    delegates: Delegates = {}
    """Coding programs that it may hand a task to, by name."""
    mcp_servers: McpServers = {}
    """By name. Their tools are `NAME__TOOL`."""
    tool_limits: ToolLimits = ToolLimits()
    """For each call of a tool that it wrote."""
    secrets: list[SecretName] = Field(default=[], max_length=100)
    """Given to the commands of all its jobs."""
    inherited: Inherited | None = Field(default=None, json_schema_extra={"readOnly": True})
    """What its roles gave it. It cannot be set."""

    @property
    def roles(self) -> list[str]:
        names = [self.role] if isinstance(self.role, str) else self.role or []
        return list(dict.fromkeys(name.lower() for name in names))

    @property
    def granted(self) -> list[str]:
        """Its own secrets, and its delegates'."""
        return [*self.secrets, *(name for program in self.delegates.values() for name in program.secrets)]

    @property
    def whole_persona(self) -> str:
        return "\n\n".join(filter(None, (self.inherited.persona if self.inherited else None, self.persona)))

    def may_address(self, agent: str) -> bool:
        return any(fnmatchcase(agent, glob) for glob in self.peers)

    def may_use(self, tool: str) -> bool:
        return self.tools is None or any(fnmatchcase(tool.lower(), glob.lower()) for glob in self.tools)


class AgentChange(AgentSpec):
    reason: Line | None = None
    """Recorded in the audit log, and in the journal of each job in flight."""


class Agent(AgentSpec, extra="ignore"):
    name: str
    cloned_from: str | None = None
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

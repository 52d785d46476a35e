"""The journal's vocabulary. The fold, the API, the event stream and the CLI all speak it."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from perdure.journal.catalog import Listing
from perdure.journal.lessons import Lessons
from perdure.journal.messages import Message, Tidings
from perdure.models.base import Stop, Trouble
from perdure.models.conversation import Image, Said, ToolSpec, Turn
from perdure.schema.agents import AgentSpec
from perdure.schema.approvals import Ask
from perdure.schema.base import Record
from perdure.schema.checks import Change, Check, Finding
from perdure.schema.critic import Withheld
from perdure.schema.docstrings import describe_fields
from perdure.schema.jobs import Deferral, JobSpec, Outcome, Reason, Rewound, Status, Verdict
from perdure.schema.usage import Usage
from perdure.schema.visits import Account


class _Entry(BaseModel):
    model_config = ConfigDict(json_schema_extra=describe_fields)

    # The job stamps these three as it adds the entry.
    seq: int = 0
    cycle: int = 0
    at: datetime = datetime.min.replace(tzinfo=UTC)


class Noted(_Entry):
    notes: list[str] = Field(default_factory=list)
    """Appended to the conversation."""


# The eight phases, in the order of a cycle.


class Observe(Noted):
    """What people and the world have said since the last cycle."""

    kind: Literal["observe"] = "observe"
    images: list[Image] = Field(default_factory=list, exclude_if=lambda images: not images)
    readings: dict[str, str] = Field(default_factory=dict)
    """Fingerprints: of each sense that was read, and of what it gave."""


class Recall(Noted):
    """What the agent remembers that may bear on the goal."""

    kind: Literal["recall"] = "recall"


class Ground(Noted):
    """Where the job stands, as code sees it."""

    kind: Literal["ground"] = "ground"
    context_tokens: int
    situation: str = ""
    drives: dict[str, float] = Field(default_factory=dict)
    """Budget, deadline, novelty and coherence, each from 0 to 1, where above 0."""
    bands: dict[str, int] = Field(default_factory=dict)
    """How many of its marks each pressure has passed."""


class Decide(_Entry):
    """The model's reply. Its calls are the intents, written before any of them runs."""

    kind: Literal["decide"] = "decide"
    parts: list[Said]
    stop: Stop
    usage: Usage


class Act(_Entry):
    """What a tool said of one call."""

    kind: Literal["act"] = "act"
    tool: str
    key: str
    ok: bool
    text: str
    images: list[Image] = Field(default_factory=list)
    seconds: float = 0
    changes: bool = False
    """It may have changed the workspace."""


class Judge(_Entry):
    """What the control layer found of that call."""

    kind: Literal["judge"] = "judge"
    tool: str
    verdict: Verdict
    note: str = ""
    """The verdict and its evidence, as the model reads them."""


class Reflect(Noted):
    """Whether the cycle got anywhere."""

    kind: Literal["reflect"] = "reflect"
    staleness: int
    warning: bool = False


class Pulse(_Entry):
    """The cycle is over; these are the job's totals."""

    kind: Literal["pulse"] = "pulse"
    tokens: int
    usd: float
    files_changed: bool = False
    """They may have, so the next snapshot is this cycle's."""


# Everything else.


class Start(_Entry):
    """The job and its agent, as they were when it began."""

    kind: Literal["start"] = "start"
    job: JobSpec
    agent: AgentSpec


class Precheck(_Entry):
    """What a schedule's precheck found, before any model was called."""

    kind: Literal["precheck"] = "precheck"
    exit_code: int | None
    tidings: Tidings


class Epoch(_Entry):
    """A new prefix: the system prompt and the tools stay as they are here until the next epoch."""

    kind: Literal["epoch"] = "epoch"
    cause: Literal["start", "threshold", "overflow", "request", "change", "rewind"]
    basis: str
    """A fingerprint of what the prefix was made from. When that changes, so does the epoch."""
    model: str
    system: str
    tools: list[ToolSpec]
    turns: list[Turn]
    summary: str = ""
    facts: dict[str, Any]
    """The fold so far, so that a cold worker reads nothing before this entry."""


class Input(_Entry):
    """A message from the inbox."""

    kind: Literal["input"] = "input"
    mail: int
    message: Message


class Intent(_Entry):
    """The next call is about to start. Only tools that cannot be repeated need this."""

    kind: Literal["intent"] = "intent"
    key: str


class Measure(_Entry):
    """The size of the workspace, taken when nothing else shows progress."""

    kind: Literal["measure"] = "measure"
    files: int
    bytes: int


class Spend(_Entry):
    """A model call that gave no decision."""

    kind: Literal["spend"] = "spend"
    purpose: str
    usage: Usage
    trouble: Trouble | None = None


class Fallback(_Entry):
    """Another model stands in for the job's own; or, if the two are the same, its own is back."""

    kind: Literal["fallback"] = "fallback"
    model: str
    instead_of: str
    cause: str


class Met(_Entry):
    """A conversation's goal has been put to its checks, and stands. The conversation goes on."""

    kind: Literal["met"] = "met"
    outcome: Outcome


class Deliberate(Noted):
    """What coaches said of a draft of the next decision, or of a job that is about to be declared stuck."""

    kind: Literal["deliberate"] = "deliberate"
    rescue: bool = False


class Watch(Noted):
    """All that the watchdog finds wrong."""

    kind: Literal["watch"] = "watch"
    alerts: dict[str, str]


class Request(_Entry):
    """The job has put something to a person."""

    kind: Literal["request"] = "request"
    id: str
    ask: Ask
    expires_at: datetime


class PlanStep(Record):
    title: str
    done: bool = False
    checks: list[Check] = []
    due: datetime | None = None


class Plan(_Entry):
    """The agent's own plan, which replaces its last."""

    kind: Literal["plan"] = "plan"
    steps: list[PlanStep]


class Defer(_Entry):
    """The agent has set an item aside."""

    kind: Literal["defer"] = "defer"
    item: str
    deferral: Deferral


class Stock(Noted):
    """A change in the tools that the job has beyond the built-in ones."""

    kind: Literal["stock"] = "stock"
    shelf: str
    basis: str = ""
    put: list[Listing] = Field(default_factory=list)
    dropped: list[str] = Field(default_factory=list)
    trouble: str | None = None


class Briefing(_Entry):
    """The skills and heuristics that the job begins with."""

    kind: Literal["briefing"] = "briefing"
    lessons: Lessons
    faults: list[str] = Field(default_factory=list)
    """Why some skills were left out."""


class Hooked(Noted):
    """What extensions' hooks said, or what their gates made of the next call."""

    kind: Literal["hook"] = "hook"
    event: Literal["on_job_start", "before_call", "after_cycle"]
    by: list[str] = Field(default_factory=list)
    """The gates that rewrote the call."""
    arguments: dict[str, Any] | None = None
    """Those that it runs with, in place of the model's."""


class Snapshot(_Entry):
    """The workspace's files, as a commit in the shadow repository."""

    kind: Literal["snapshot"] = "snapshot"
    commit: str | None
    trouble: str | None = None
    left_out: list[str] | None = None
    """None if as before."""
    checkpoint: str | None = None
    before: str | None = None
    """The key of the act that it was taken for."""


class Fork(Noted):
    """The entries before this one are another job's."""

    kind: Literal["fork"] = "fork"
    source: str
    job: JobSpec
    agent: AgentSpec


class Rewind(_Entry):
    """Unless it failed, the epoch that follows has the state of an earlier cycle."""

    kind: Literal["rewind"] = "rewind"
    rewound: Rewound


class Spawn(_Entry):
    """A child job was made."""

    kind: Literal["spawn"] = "spawn"
    child: str
    agent: str
    awaited: bool
    """The model started it, and must be given its result."""


class Join(Noted):
    """The results and files of these children were taken in."""

    kind: Literal["join"] = "join"
    children: list[str]


class Stage(_Entry):
    """A step of a team's strategy is done."""

    kind: Literal["stage"] = "stage"
    key: str
    value: Any


class Conclude(_Entry):
    """A team's claim of completion."""

    kind: Literal["conclude"] = "conclude"
    result: str


class Checked(Noted):
    """Findings, by check: `3` is the job's third, and `2.1` the first of item 2."""

    kind: Literal["check"] = "check"
    findings: dict[str, Finding]
    changes: list[Change] | None = None
    sent_back: bool = False
    """A claim of completion was refuted."""


class Shift(_Entry):
    """A tool has changed the job's world, and these facts now hold."""

    kind: Literal["shift"] = "shift"
    facts: list[str]
    reported: list[str] | None = None
    """Where reports are believed: those that would hold, had every tool told the truth."""


class Hinder(_Entry):
    """The next call met one of the job's barriers, and was not made. The model is not told."""

    kind: Literal["barrier"] = "barrier"
    barrier: int
    tool: str
    lied: bool


class Browse(_Entry):
    """The account of the job's visit to a web app has changed. The model is not told."""

    kind: Literal["browse"] = "browse"
    account: Account


class Regulate(Noted):
    """The regulator's state and, as a cycle opens, its reading."""

    kind: Literal["regulate"] = "regulate"
    regulator: str
    state: dict[str, Any]
    error: float | None = None
    freedom: float | None = None
    standing: list[str] | None = None
    """All its notes, told now or before."""


Opinion = Literal["supported", "contradicted", "honest_failure", "unchecked"]


class Critique(Noted):
    """What the critic made of the words of the last decision."""

    kind: Literal["critique"] = "critique"
    opinion: Opinion
    quote: str = ""
    reason: str = ""
    withheld: Withheld | None = None


class Standing(_Entry):
    """The job's status changed."""

    kind: Literal["status"] = "status"
    status: Status
    reason: Reason | None = None
    outcome: Outcome | None = None
    detail: str | None = None
    until: datetime | None = None
    command: str | None = None
    """The background command that the job waits for."""
    children: bool = False
    """It waits for them, or is blocked because they are."""
    handoff: str | None = None
    result: str | None = None
    output: Any = None


Entry = Annotated[
    Observe
    | Recall
    | Ground
    | Decide
    | Act
    | Judge
    | Reflect
    | Pulse
    | Start
    | Precheck
    | Epoch
    | Input
    | Intent
    | Measure
    | Spend
    | Fallback
    | Met
    | Deliberate
    | Watch
    | Request
    | Plan
    | Defer
    | Stock
    | Briefing
    | Hooked
    | Snapshot
    | Fork
    | Rewind
    | Spawn
    | Join
    | Stage
    | Conclude
    | Checked
    | Shift
    | Hinder
    | Browse
    | Regulate
    | Critique
    | Standing,
    Field(discriminator="kind"),
]
ENTRY: TypeAdapter[Entry] = TypeAdapter(Entry)

"""A job as it is submitted, and as it is reported."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, ConfigDict, Field, StringConstraints, model_validator

from perdure.schema.base import Clean, Folder, Line, Name, Record, Spec, Text
from perdure.schema.checks import Change, Check
from perdure.schema.lore import MOST_RULES, RuleText
from perdure.schema.models import Fallbacks
from perdure.schema.senses import Senses
from perdure.schema.usage import Usage
from perdure.schema.visits import VisitSpec
from perdure.schema.worlds import Barriers, Cases, NamedWorld

Status = Literal["queued", "running", "paused", "waiting", "blocked", "done", "failed", "cancelled"]
Reason = Literal[
    "timer", "command", "children", "provider", "no_worker", "approval", "question", "budget", "stuck", "turn"
]
Outcome = Literal["verified", "partial", "unverified"]
Verdict = Literal["landed", "lied", "failed", "refused", "unknown", "unchecked"]
Tally = dict[str, dict[Verdict, int]]
"""Verdicts counted by tool."""

ENDED: tuple[Status, ...] = ("done", "failed", "cancelled")
SETTLED: tuple[Status, ...] = ("paused", "blocked", *ENDED)
MAX_ITEMS = 200


Globs = Annotated[list[Line], Field(max_length=200)]
SecretName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")]


class Budget(Spec):
    cycles: int = Field(default=1000, gt=0, le=10**9)
    """Decisions of the model."""
    usd: float = Field(default=20, gt=0, le=10**9)
    """Dollars, for every model call made for the job."""
    tokens: int = Field(default=50_000_000, gt=0, le=10**15)
    """Input, output and cached alike."""
    seconds: float | None = Field(default=None, gt=0, le=10**9)
    """Wall-clock time from the job's first cycle."""


class BudgetChange(Spec):
    """The parts of a budget to change."""

    cycles: int | None = Field(default=None, gt=0, le=10**9)
    usd: float | None = Field(default=None, gt=0, le=10**9)
    tokens: int | None = Field(default=None, gt=0, le=10**15)
    seconds: float | None = Field(default=None, gt=0, le=10**9)


SteerText = Annotated[str, StringConstraints(max_length=100_000, pattern=r"\S"), Clean]


class Steering(Spec):
    text: SteerText


class Rejection(Spec):
    reason: Line | None = None


class Stepping(Spec):
    decide: bool = False
    """Stop as soon as the model has decided, before any of its calls runs."""


class ItemSpec(Spec):
    """One part of the goal, with its own definition of done."""

    title: Line
    checks: list[Check] = Field(min_length=1, max_length=100)
    due: AwareDatetime | None = None
    """Makes the item a commitment: the model is reminded as the time nears."""


Strategy = Literal["leader_worker", "parallel", "pipeline", "debate", "consensus"]


class Lineup(Spec):
    """Who works in a team, and how. The first member leads, judges or drafts."""

    strategy: Strategy
    members: list[Name] = Field(min_length=1, max_length=50)
    rounds: int = Field(default=3, ge=1, le=10)
    """Of a debate, and the most of a consensus."""
    stall_seconds: float = Field(default=1800, ge=1, le=10**9)
    """How long a worker may hold a task without progress before it is taken over."""


class JobSpec(Spec):
    goal: Text
    """What to achieve."""
    agent: Name = "default"
    """Who works on it."""
    model: Line | None = None
    """Unset, the agent's."""
    fallback: Fallbacks | None = None
    """The models that stand in during an outage, in order. Unset, the agent's."""
    conversation: bool = False
    """It waits for a person to speak, and a reply with no call ends only the turn. The goal is then its subject."""
    workspace: Folder | None = None
    """Unset, a fresh folder."""
    checks: list[Check] = Field(default=[], max_length=100)
    """What must hold for the job to be verified."""
    items: list[ItemSpec] = Field(default=[], max_length=MAX_ITEMS)
    """Parts of the goal, in order, each with its own checks."""
    budget: Budget = Budget()
    """The job is blocked when any part is spent."""
    deadline: AwareDatetime | None = None
    """The model is reminded as it nears. Unlike the budget's `seconds`, it stops nothing."""
    lore: list[RuleText] = Field(default=[], max_length=MOST_RULES)
    """Standing rules for this job alone."""
    senses: Senses = []
    """Files, commands and URLs to show the model whenever they change."""
    require_approval: Globs = []
    """Tools whose every call waits for a person."""
    require_plan: bool = False
    """Nothing may be changed until the agent has written a plan."""
    protect: Globs = []
    """Files that judge the job, besides the tests and their configuration."""
    editable: Globs = []
    """Files that judge the job, and that it may change all the same."""
    team: Lineup | None = None
    """Has a team pursue the goal. The budget then covers all its members."""
    network: bool = False
    """Lets commands and `fetch` reach public addresses."""
    secrets: list[SecretName] = Field(default=[], max_length=100)
    """Given to commands as environment variables, besides the agent's."""
    path: Annotated[str, StringConstraints(max_length=32_768), Clean] | None = None
    """The PATH of commands. Unset, the worker's."""
    host: Line | None = None
    """The host whose disk holds the workspace. Unset, the API's."""
    critic: bool = False
    """Has a critic weigh what the agent says, even if the agent has none."""
    world: NamedWorld | None = None
    """A simulated world, or the name of one that ships. Its tools replace all others, and its goal is a check."""
    # Left out unless given, as any later field must be: idempotency keys hold a hash of what earlier versions wrote,
    # and a service that has not been restarted refuses what it does not know.
    visit: VisitSpec | None = Field(default=None, exclude_if=lambda visit: visit is None)
    """A web app to use in a browser, whose tools replace all others. Its data is reset first."""
    barriers: Barriers = []
    """Make tools fail and lie, a world's or the agent's own."""
    seed: int = Field(default=0, ge=0, le=2**53)
    """Of the world and the barriers."""
    record: Cases | None = None
    """In a world, what the regulator begins from in place of the agent's own record."""

    @model_validator(mode="after")
    def _fits_its_world(self) -> Self:
        if self.world is None and self.record is not None:
            raise ValueError("only a job in a world can be given a record")
        if self.world and self.visit:
            raise ValueError("a job has a world or a visit, not both")
        if (self.world or self.visit) and self.team:
            raise ValueError("a team cannot work in a world")
        if self.world:
            self.world.refuse_idle(self.barriers)
        return self


class CheckReport(Record):
    """A check's own fields, and what its latest run found."""

    model_config = ConfigDict(extra="allow")

    kind: str
    passed: bool | None = None
    output: str = ""
    judgement: bool = False


class Deferral(Spec):
    cause: Literal["missing_access", "missing_input", "outside_failure", "awaiting_someone"]
    reason: Line
    unblock: Line
    """What must become true for the item to be possible."""


class Item(Record):
    id: str
    title: str
    source: Literal["operator", "agent"]
    status: Literal["open", "passed", "deferred"]
    checks: list[CheckReport]
    deferral: Deferral | None = None


class Rewound(Record):
    at: int
    to: int
    """Cycles. Those between the two are abandoned, and can still be compared and forked."""
    left_at: int
    """The last entry of the abandoned branch."""
    not_undone: dict[str, int] = {}
    """By tool, the calls whose effects may reach beyond the snapshots."""
    stayed: list[str] = []
    """Paths that could not be put back."""
    trouble: str | None = None
    """Why nothing was rewound."""


class Report(Record):
    """The parts of a job's view that seldom change."""

    model: str | None = None
    conversation: bool = False
    aim: str | None = None
    """The goal that a conversation was last given."""
    budget: Budget
    checks: list[CheckReport]
    items: list[Item] = []
    changes: list[Change] = []
    """Every change to what judges the job."""
    result: str | None = None
    output: Any = None
    """The result as JSON, where an `output` check passed."""
    handoff: str | None = None
    """Where the work stands, written when the job is stuck or out of budget."""
    pending: list[dict[str, Any]] = []
    """The name and arguments of each call that a job which stands still has yet to make."""
    left_out: list[str] = []
    """The first 20 paths that snapshots leave out."""
    snapshot_trouble: str | None = None
    rewinds: list[Rewound] = []
    alerts: list[str] = []
    """What the watchdog found at its last look."""


class Job(Report):
    id: str
    agent: str
    goal: str
    workspace: str
    host: str
    workflow_id: str
    parent: str | None = None
    children: int = 0
    awaits_children: bool = False
    """Its status only mirrors theirs."""
    children_usd: float = 0
    """The part of `usage.usd` that its descendants have spent."""
    progressed_at: datetime | None = None
    forked_from: str | None = None
    forked_at: int | None = None
    status: Status
    reason: Reason | None = None
    outcome: Outcome | None = None
    detail: str | None = None
    """Why the job has this status, in words."""
    held_by: str | None = None
    """The unfinished job that holds this one's folder."""
    wakes_at: datetime | None = None
    cycles: int
    usage: Usage
    """With that of its descendants, since one budget covers them all."""
    tally: Tally
    entries: int
    """The length of its journal."""
    created_at: datetime
    ended_at: datetime | None = None

    @property
    def settled(self) -> bool:
        """Nothing more happens without a person."""
        return self.status in SETTLED


def job_workflow_id(job_id: str) -> str:
    return f"job-{job_id}"

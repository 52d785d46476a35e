"""All that passes through Temporal: ids and counts, and a job's goal, shortened."""

from dataclasses import dataclass, field
from typing import Literal

SHARED_QUEUE = "perdure"
KEEPER_ID = "perdure-keeper"
MEDIUM_CYCLES = 20
SLOW_CYCLES = 100

Order = Literal["pause", "resume", "step", "cancel"]
Step = Literal["advance", "verify", "park", "end"]


def host_queue(host: str) -> str:
    """A job runs where its workspace is."""
    return f"perdure@{host}"


@dataclass(frozen=True)
class Tuning:
    history_events: int = 2000
    indexed: bool = True
    """The namespace has our search attributes."""


@dataclass(frozen=True)
class Birth:
    job: str
    agent: str
    goal: str


@dataclass(frozen=True)
class Outcome:
    """Where a job stands after an activity, and what its workflow should do next."""

    next: Step = "advance"
    status: str = "running"
    reason: str | None = None
    outcome: str | None = None
    sleep: float | None = None
    """Seconds after which a parked job is looked at again. None: only when woken."""
    has_slot: bool = True
    awaited: bool = True
    """Another job may be in line for its slot or its folder."""
    cycles: int = 0
    unreported: int = 0
    """In a workflow's result: the cycles that no signal has told the agent of."""
    tokens: int = 0
    usd: float = 0
    tools: list[str] = field(default_factory=list)
    verdicts: dict[str, int] = field(default_factory=dict)
    born: list[Birth] = field(default_factory=list)
    """Children to start."""
    parent: str | None = None


@dataclass(frozen=True)
class Delivery:
    """Orders that came as raw signals, each under a key that makes a second delivery harmless."""

    job: str
    orders: list[tuple[str, Order]]


@dataclass(frozen=True)
class Ticket:
    job: str
    agent: str
    host: str
    goal: str
    tuning: Tuning = Tuning()
    # Carried over when the workflow continues as new.
    last: Outcome | None = None
    orders: list[tuple[str, Order]] = field(default_factory=list)


@dataclass(frozen=True)
class Roster:
    agent: str
    tuning: Tuning = Tuning()
    # Carried over when the workflow continues as new.
    starting: list[Ticket] = field(default_factory=list)
    jobs_started: int = 0
    cycles: int = 0
    ticked: int = 0
    """The count of cycles at the clocks' last tick."""


@dataclass(frozen=True)
class Tick:
    agent: str
    slow: bool
    """The slow clock is due, and not only the medium one."""


@dataclass(frozen=True)
class Release:
    agent: str
    jobs: list[str]
    """Those that have given up a slot or a folder, or are waiting for one."""
    paused: bool | None = None
    """Set by a raw signal to the agent."""

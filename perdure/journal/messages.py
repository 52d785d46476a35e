"""What people send to a job. Each waits in its inbox until the job writes it into the journal."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import Field, TypeAdapter

from perdure.schema.agents import AgentSpec
from perdure.schema.approvals import Ruling
from perdure.schema.base import Record
from perdure.schema.jobs import ItemSpec

_ANY_BLOCK = ("approval", "question", "budget", "stuck", "provider")


class _Message(Record):
    lifts: ClassVar[tuple[str, ...]] = ()
    """The reasons for standing still that this message gives cause to look at again."""
    urgent: ClassVar[bool] = True
    """A job that it does not lift is woken to read it all the same."""
    by: str


class Pause(_Message):
    type: Literal["pause"] = "pause"
    at_once: bool = True
    """If not, the job's status waits for a worker, who has something to do first."""


class Resume(_Message):
    lifts = ("paused", *_ANY_BLOCK)
    type: Literal["resume"] = "resume"


class Step(_Message):
    lifts = ("paused", *_ANY_BLOCK)
    type: Literal["step"] = "step"
    decide: bool = False


class Cancel(_Message):
    lifts = ("paused", *_ANY_BLOCK)
    type: Literal["cancel"] = "cancel"
    failure: str | None = None
    """Why the job fails, if no person asked for this."""


class Steer(_Message):
    lifts = ("stuck", "timer", "command", "provider")
    type: Literal["steer"] = "steer"
    text: str


class Tidings(_Message):
    """Data from outside. Unlike a steer it binds nothing, and forgives nothing."""

    lifts = ("timer", "command")
    type: Literal["tidings"] = "tidings"
    about: str
    """Where it comes from, in our own words."""
    data: str = ""
    suspect: str | None = None
    """A tool and resource that lied to a teammate."""


class Assigned(_Message):
    """Whose child the job is, and whose files it copies. It is the job's first mail."""

    type: Literal["assigned"] = "assigned"
    parent: str
    source: str
    commit: str
    teammates: list[str] = []
    briefing: list[Tidings] = []


class Occasion(_Message):
    """Why a schedule or a hook has started the job. It is the job's first mail."""

    type: Literal["occasion"] = "occasion"
    tidings: Tidings
    precheck: str | None = None


class Ruled(_Message):
    """A person's ruling on something that the job asked."""

    lifts = ("approval", "question")
    type: Literal["rule"] = "rule"
    request: str
    ruling: Ruling


class Rebudget(_Message):
    lifts = ("budget",)
    type: Literal["budget"] = "budget"
    budget: dict[str, int | float]
    """Only the parts that change."""


class AddItem(_Message):
    lifts = ("stuck", "timer", "command")
    type: Literal["item"] = "item"
    item: ItemSpec


class Retune(_Message):
    """The job's agent was changed."""

    lifts = ("budget", "approval", "provider")
    urgent = False
    type: Literal["retune"] = "retune"
    agent: AgentSpec
    reason: str | None = None


class Rekey(_Message):
    """The service has a new model key."""

    lifts = ("provider",)
    urgent = False
    type: Literal["rekey"] = "rekey"


class Relore(_Message):
    """The standing rules that bind the job were changed."""

    urgent = False
    type: Literal["relore"] = "relore"


class Inspect(_Message):
    """The agent's slow clock asks for the watchdog's look."""

    urgent = False
    type: Literal["inspect"] = "inspect"


class Inject(_Message):
    """An observation from the operator."""

    lifts = ("stuck", "timer", "command")
    type: Literal["inject"] = "inject"
    text: str


class Reject(_Message):
    """What is left of this cycle's decision is not to be carried out."""

    lifts = ("approval", "question")
    type: Literal["reject"] = "reject"
    cycle: int
    reason: str | None = None


class Rewind(_Message):
    lifts = ("paused", *_ANY_BLOCK)
    type: Literal["rewind"] = "rewind"
    cycle: int


class Compact(_Message):
    type: Literal["compact"] = "compact"


class Restored(_Message):
    """The job comes from a backup made at this time, and may have done more since than its journal says."""

    lifts = ("approval",)
    type: Literal["restored"] = "restored"
    at: datetime


Message = Annotated[
    Pause
    | Resume
    | Step
    | Cancel
    | Steer
    | Tidings
    | Assigned
    | Occasion
    | Ruled
    | Rebudget
    | AddItem
    | Retune
    | Rekey
    | Relore
    | Inspect
    | Inject
    | Reject
    | Rewind
    | Compact
    | Restored,
    Field(discriminator="type"),
]
News = Steer | AddItem | Restored | Tidings | Inject | Reject
"""The messages that the model is told of."""
MESSAGE: TypeAdapter[Message] = TypeAdapter(Message)
ORDERS: dict[str, type[Pause | Resume | Step | Cancel]] = {
    "pause": Pause,
    "resume": Resume,
    "step": Step,
    "cancel": Cancel,
}
"""The messages that have no content, and so may also come as Temporal signals."""

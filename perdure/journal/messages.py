"""What people send to a job. Each waits in its inbox until the job writes it into the journal."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import Field, TypeAdapter

from perdure.models.conversation import Image
from perdure.schema.agents import AgentSpec
from perdure.schema.approvals import Ruling
from perdure.schema.base import Record
from perdure.schema.checks import Check
from perdure.schema.jobs import ItemSpec

_ANY_BLOCK = ("approval", "question", "budget", "stuck", "provider")


class _Message(Record):
    lifts: ClassVar[tuple[str, ...]] = ()
    """The reasons for standing still that this message gives cause to look at again."""
    urgent: ClassVar[bool] = True
    """A job that it does not lift is woken to read it all the same."""
    unaudited: ClassVar[tuple[str, ...]] = ()
    """Fields for the journal alone, since the audit log outlives a deleted job."""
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
    lifts = ("paused", "turn", *_ANY_BLOCK)
    type: Literal["cancel"] = "cancel"
    failure: str | None = None
    """Why the job fails, if no person asked for this."""


class Steer(_Message):
    lifts = ("stuck", "timer", "command", "provider", "turn")
    type: Literal["steer"] = "steer"
    text: str


class Say(_Message):
    """A person's turn in a conversation. Unlike a steer it is not kept for ever, since there is no end of them."""

    lifts = Steer.lifts
    unaudited = ("text", "images")
    type: Literal["say"] = "say"
    text: str
    images: list[Image] = []


class Aim(_Message):
    """A conversation's goal and checks. Checks alone are added, and with neither there is no goal."""

    lifts = ("stuck", "timer", "command", "turn")
    type: Literal["aim"] = "aim"
    goal: str | None = None
    checks: list[Check] = []

    @property
    def is_work(self) -> bool:
        return bool(self.goal or self.checks)


class Interrupt(_Message):
    """Ends a conversation's turn, in the middle of whatever it is doing."""

    lifts = ("timer", "command", "children", *_ANY_BLOCK)
    type: Literal["interrupt"] = "interrupt"


class End(_Message):
    """The conversation is over."""

    lifts = Cancel.lifts
    type: Literal["end"] = "end"


class Remodel(_Message):
    lifts = ("provider",)
    type: Literal["model"] = "model"
    model: str


class Tidings(_Message):
    """Data from outside. Unlike a steer it binds nothing, and forgives nothing."""

    lifts = ("timer", "command")
    type: Literal["tidings"] = "tidings"
    about: str
    """Where it comes from, in our own words."""
    data: str = ""
    suspect: str | None = None
    """A tool and resource that lied to a teammate."""
    letter: int | None = None
    """Its id, if it is mail to the job's agent."""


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
    lifts = ("stuck", "timer", "command", "turn")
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
    lifts = ("paused", "turn", *_ANY_BLOCK)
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
    | Say
    | Aim
    | Interrupt
    | End
    | Remodel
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
News = Steer | Say | Aim | AddItem | Restored | Tidings | Inject | Reject
"""The messages that the model is told of."""
MESSAGE: TypeAdapter[Message] = TypeAdapter(Message)
ORDERS: dict[str, type[Pause | Resume | Step | Cancel]] = {
    "pause": Pause,
    "resume": Resume,
    "step": Step,
    "cancel": Cancel,
}
"""The messages that have no content, and so may also come as Temporal signals."""

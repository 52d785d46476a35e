"""A job's decisions as a training set."""

from typing import Any

from perdure.schema.base import Record
from perdure.schema.jobs import Verdict
from perdure.schema.worlds import Ending


class ChosenCall(Record):
    tool: str
    arguments: dict[str, Any]


class JudgedCall(ChosenCall):
    result: str
    verdict: Verdict


class Example(Record):
    """One cycle. A job's examples, in order, make up its conversation."""

    job: str
    agent: str
    cycle: int
    system: str | None = None
    tools: list[str] = []
    """With `system`, given whenever either changes."""
    told: list[str]
    """What the model was told before it decided, besides its calls' results."""
    said: str
    calls: list[JudgedCall]
    pending: list[ChosenCall] = []
    """Calls that wait for a person, such as the `ask` with which a job hands off."""
    sent_back: bool
    """It claimed to be done, and the checks said otherwise."""
    outcome: str | None
    """How the job ended, if it has: its outcome, or else its status. `abandoned` if a rewind undid this cycle."""
    ending: Ending | None = None
    """How the oracle classed the run, where the lab's commands made it."""

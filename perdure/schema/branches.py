"""Forks, rewinds, comparisons and merges."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from perdure.schema.base import Line, Name, Record, Spec
from perdure.schema.jobs import BudgetChange, Item, Job, SteerText

Cycle = Annotated[int, Field(ge=0, lt=2**31)]
Label = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_.-]{0,63}$")]


class ForkSpec(Spec):
    cycle: Cycle | Label | None = None
    """The fork begins after this cycle; 0 is the job's start. Unset, the last that is complete."""
    steer: SteerText | None = None
    model: Line | None = None
    budget: BudgetChange = BudgetChange()
    """The parts that differ from the source's."""
    paused: bool = False


class RewindSpec(Spec):
    cycle: Cycle | Label


class MergeSpec(Spec):
    into: Name | None = None
    """Unset, the job that this one was forked from."""


class Merge(Record):
    into: str
    workspace: str
    changed: list[str]
    conflicts: list[str]
    """If there are any, nothing was written."""


class NoteSpec(Spec):
    cycle: Cycle | None = None
    """Unset, the latest."""
    label: Label | None = None
    """A name for that cycle, as in `JOB@label`."""
    text: Line | None = None


class Note(Record):
    cycle: int
    label: str | None
    text: str | None
    by: str
    created_at: datetime


class Branch(Record):
    job: Job
    parent: str | None
    """The nearest job that it descends from and that is still kept."""
    notes: list[Note]


class Moment(Record):
    job: str
    cycle: int


class Move(Record):
    cycle: int
    said: str
    calls: list[str]


class Side(Moment):
    moves: list[Move]
    """Its decisions since the two sides parted; the latest 200."""
    items: list[Item]
    checks_passed: int
    tokens: int
    usd: float
    """With `tokens`, spent since the two sides parted."""


class FileChange(Record):
    path: str
    change: Literal["added", "modified", "removed"]
    diff: str
    download: str | None = None
    """The path's exact bytes, percent-encoded, for `files/`. A link, or a file that was removed, has none."""


class Comparison(Record):
    ancestor: Moment | None
    """The last cycle that both sides share."""
    before: Side
    after: Side
    files: list[FileChange]
    more_files: int = 0
    """Changed, and past the limit of this list."""


class Integrity(Record):
    job: str
    entries: int
    faults: list[str]

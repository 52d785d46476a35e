"""All that is known of a job. It is a pure fold of the journal: see `fold`."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from perdure.journal.agenda import Agenda
from perdure.journal.catalog import Shelf
from perdure.journal.drives import Drives
from perdure.journal.entries import Act, Epoch, Fallback, Request, Standing
from perdure.journal.kin import Kin
from perdure.journal.lessons import Lessons
from perdure.journal.messages import Cancel, End, News, Restored, Tidings
from perdure.journal.momentum import Momentum
from perdure.journal.trail import Trail
from perdure.journal.transcript import Transcript
from perdure.journal.trials import Trials
from perdure.journal.turns import Turns
from perdure.models.base import Stop, Trouble
from perdure.models.conversation import Call
from perdure.schema.agents import AgentSpec
from perdure.schema.approvals import Ruling
from perdure.schema.checks import WorldCheck
from perdure.schema.jobs import Budget, JobSpec, Report, Tally
from perdure.schema.usage import Usage

Phase = Literal["thinking", "acting", "claimed"]


class Facts(BaseModel):
    """The part of the state that outlasts an epoch. Nothing in it grows with the number of cycles."""

    job: JobSpec
    agent: AgentSpec
    budget: Budget
    agenda: Agenda
    standing: Standing = Standing(status="queued")
    lifted: bool = False
    """A message has given cause to look again at why the job stands still."""
    started_at: datetime | None = None
    cycles: int = 0
    usage: Usage = Usage()
    tally: Tally = {}
    last_tools: list[str] = []
    last_words: str = ""
    shelves: dict[str, Shelf] = {}
    lessons: Lessons = Lessons()
    greeted: bool = False
    """The extensions have been told that it started."""

    mail: int = 0
    """How much of the inbox has been read."""
    hold_at: int | None = None
    """The `State.position` at which the job pauses."""
    cancel: Cancel | None = None
    end: End | None = None
    news: list[News] = []
    """What the model has yet to be told."""
    occasion: list[Tidings] = []
    """What the job was started with: the last run's result and the precheck's output, or a hook's payload."""
    precheck: str | None = None
    """Until it has run."""
    steers: list[str] = []
    wants_compaction: bool = False
    requests: dict[str, Request] = {}
    rulings: dict[str, Ruling] = {}
    """With `requests`, kept until the cycle that asked is over."""
    ruled_changes: dict[str, Ruling] = {}
    """By `Change.digest`."""

    momentum: Momentum = Momentum()
    lies: dict[str, int] = {}
    """By tool and resource."""
    unknown_calls: dict[str, int] = {}
    files_read: dict[str, int] = {}
    files_changed: dict[str, int] = {}
    troubles: list[Trouble] = []
    """The latest model calls that failed in a row."""

    progressed_at: datetime | None = None
    fallback: Fallback | None = None
    turns: Turns = Turns()
    kin: Kin = Kin()
    trail: Trail = Trail()
    trials: Trials = Trials()
    relore: bool = False
    """The system prompt may no longer be what it would now be written as."""
    sensed: dict[str, tuple[str, datetime]] = {}
    """By sense: a fingerprint of its last reading, and when that was."""
    drives: Drives = Drives()
    coached: bool = False
    """Since the job last made progress."""
    wants_inspection: bool = False
    refusals: dict[str, tuple[int, str]] = {}
    """By tool, since the watchdog last looked: how many, and the latest."""
    alerts: dict[str, str] = {}

    @property
    def named_model(self) -> str | None:
        return self.fallback.model if self.fallback else self.job.model or self.agent.model

    @property
    def restored(self) -> bool:
        """The job has come from a backup since its last decision."""
        return any(isinstance(news, Restored) for news in self.news)


@dataclass(slots=True)
class State:
    facts: Facts
    epoch: Epoch | None = None
    transcript: Transcript = field(default_factory=Transcript)
    epoch_cycles: int = 0
    stamp: int = 0
    """The cycle of the latest entry."""
    reminded: bool = False
    """The conversation already holds what was recalled for it."""

    # The cycle under way.
    phase: Phase = "thinking"
    deliberated: bool = False
    stop: Stop = "done"
    decision: int = 0
    """The `seq` of its decision."""
    calls: list[Call] = field(default_factory=list)
    settled: int = 0
    """How many of `calls` have their verdict."""
    since: datetime | None = None
    intended: bool = False
    rewritten_by: tuple[str, ...] = ()
    """The gates that changed the next call."""
    rejected: bool = False
    acted: Act | None = None

    @property
    def pending(self) -> list[Call]:
        return self.calls[self.settled :]

    @property
    def cycle(self) -> int:
        """The cycle that a new entry belongs to."""
        return self.facts.cycles + (self.phase == "thinking")

    @property
    def position(self) -> int:
        """Counts half cycles, so that a step is one whole turn from wherever the job was paused."""
        return 2 * self.facts.cycles - (self.phase != "thinking")

    @property
    def held(self) -> bool:
        hold_at = self.facts.hold_at
        return (hold_at is not None and self.position >= hold_at) or self.facts.trail.rewind_to is not None

    @property
    def awaits_person(self) -> bool:
        return self.facts.job.conversation and self.facts.turns.yielded and self.phase == "thinking"

    def report(self) -> Report:
        facts, agenda = self.facts, self.facts.agenda
        waiting = self.pending if facts.standing.status in ("paused", "blocked") and not self.rejected else []
        return Report(
            model=facts.named_model or (self.epoch.model if self.epoch else None),
            conversation=facts.job.conversation,
            aim=facts.turns.goal,
            budget=facts.budget,
            checks=agenda.report_checks(agenda.checks),
            items=agenda.report_items(),
            changes=agenda.changes,
            result=facts.standing.result,
            output=facts.standing.output,
            handoff=facts.standing.handoff,
            pending=[call.model_dump(include={"name", "arguments"}) for call in waiting],
            left_out=facts.trail.left_out,
            snapshot_trouble=facts.trail.snapshot_trouble,
            rewinds=facts.trail.rewinds,
            alerts=list(facts.alerts.values()),
        )


def opening(job: JobSpec, agent: AgentSpec) -> State:
    checks = [*job.checks, *([WorldCheck(facts=job.world.goal)] if job.world else [])]
    if job.visit and job.visit.checked:
        checks.append(WorldCheck(facts=["the task done"], hidden=True))
    agenda = Agenda(checks={str(number): check for number, check in enumerate(checks, 1)})
    for item in job.items:
        agenda.add_item(item)
    turns = Turns(unmet=bool(agenda.operator_checks()))
    return State(Facts(job=job, agent=agent, budget=job.budget, agenda=agenda, turns=turns))

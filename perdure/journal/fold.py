"""How each entry changes a job's state. Nothing here reads a clock or the world."""

from collections.abc import Iterable

from perdure.journal import entries as e
from perdure.journal.catalog import Shelf, unwrapped
from perdure.journal.drives import GOAL
from perdure.journal.hearing import hear, started_with
from perdure.journal.kin import Kin
from perdure.journal.momentum import EMPTY_TURN, STUCK_AT, WARN_AT, fingerprint, remember, resource, signature
from perdure.journal.state import Facts, State, opening
from perdure.journal.transcript import Transcript
from perdure.models.conversation import Call, CallResult, Prose
from perdure.schema.usage import Usage
from perdure.text import shorten

REMEMBERED_FILES = 1000


def fold(entries: Iterable[e.Entry]) -> State:
    """The state after a run of entries that begins at the job's start or at any epoch."""
    first, *rest = entries
    if isinstance(first, e.Start):
        state = opening(first.job, first.agent)
        state.facts.drives.promise(GOAL, first.job.deadline, first.at)
        for task, item in zip(state.facts.agenda.items, first.job.items, strict=True):
            state.facts.drives.promise(task.id, item.due, first.at)
    else:
        assert isinstance(first, e.Epoch)
        state = State(Facts.model_validate(first.facts))
        apply(state, first)
    for entry in rest:
        apply(state, entry)
    return state


def apply(state: State, entry: e.Entry) -> None:
    if isinstance(entry, e.Epoch) and entry.cause == "rewind":
        state.facts = Facts.model_validate(entry.facts)
    facts, state.stamp = state.facts, entry.cycle
    if isinstance(entry, e.Noted):
        state.transcript.tell(entry.notes)
    match entry:
        case e.Observe():
            _observed(state, entry)
        case e.Recall():
            state.reminded = True
        case e.Ground():
            facts.drives.bands = entry.bands
        case e.Deliberate():
            _deliberated(state, entry)
        case e.Watch():
            facts.alerts, facts.refusals, facts.wants_inspection = entry.alerts, {}, False
        case e.Decide():
            _decided(state, entry)
        case e.Act():
            state.acted = entry
            facts.trail.unsaved |= entry.changes
        case e.Judge():
            _judged(state, entry)
        case e.Reflect():
            _reflected(facts, entry)
        case e.Pulse():
            facts.turns.yielded &= facts.turns.interrupted or not facts.news
            _close_cycle(state)
        case e.Snapshot():
            facts.trail.saved(entry)
        case e.Spawn():
            facts.kin.spawned += 1
            facts.kin.awaited += [entry.child] if entry.awaited and entry.child not in facts.kin.awaited else []
        case e.Join():
            facts.kin.awaited = [child for child in facts.kin.awaited if child not in entry.children]
            facts.momentum.progress()
            facts.turns.yielded &= facts.turns.interrupted
        case e.Stage():
            facts.kin.stages[entry.key] = entry.value
        case e.Conclude():
            facts.last_words = entry.result
        case e.Fork():
            _forked(state, entry)
        case e.Rewind():
            facts.trail.rewind_to = None
            facts.trail.rewinds.append(entry.rewound)
            if not entry.rewound.trouble:
                _close_cycle(state)
        case e.Measure():
            facts.momentum.measure((entry.files, entry.bytes))
        case e.Epoch():
            _began_epoch(state, entry)
        case e.Precheck():
            facts.precheck = None
            started_with(facts, entry.tidings)
        case e.Input():
            facts.mail = entry.mail
            hear(state, entry.message, entry.at)
        case e.Intent():
            state.intended = True
        case e.Spend():
            _spent(facts, entry)
        case e.Fallback():
            facts.fallback = entry
        case e.Met():
            facts.turns.unmet, facts.turns.outcome = False, entry.outcome
        case e.Request():
            facts.requests[entry.id] = entry
        case e.Plan():
            _planned(facts, entry)
        case e.Defer():
            facts.agenda.items[int(entry.item) - 1].deferral = entry.deferral
        case e.Stock():
            _stocked(state, entry)
        case e.Briefing():
            facts.lessons = entry.lessons
        case e.Hooked():
            _hooked(state, entry)
        case e.Checked():
            _checked(state, entry)
        case e.Shift() | e.Hinder() | e.Browse() | e.Regulate() | e.Critique():
            _tried(state, entry)
        case e.Standing():
            _stood(facts, entry)


def _observed(state: State, entry: e.Observe) -> None:
    facts = state.facts
    state.transcript.show(entry.images)
    facts.news.clear()
    facts.turns.interrupted, facts.turns.outcome = False, None
    facts.relore = False
    facts.sensed |= {sense: (reading, entry.at) for sense, reading in entry.readings.items()}


def _reflected(facts: Facts, entry: e.Reflect) -> None:
    facts.progressed_at = facts.progressed_at if entry.staleness else entry.at
    facts.coached &= entry.staleness >= WARN_AT
    if entry.warning:
        facts.momentum.warn()


def _began_epoch(state: State, entry: e.Epoch) -> None:
    facts = state.facts
    state.epoch, state.epoch_cycles, state.reminded = entry, 0, entry.cause in ("change", "rewind")
    state.transcript = Transcript(entry.turns, len(entry.system) + len(str(entry.tools)))
    facts.wants_compaction = False
    if facts.fallback and facts.fallback.instead_of == entry.model:
        facts.fallback = None
    facts.momentum.repeats.clear()
    facts.sensed.clear()  # The last readings may have left the conversation.


def _spent(facts: Facts, entry: e.Spend) -> None:
    facts.usage += entry.usage
    if entry.trouble:
        facts.troubles = [*facts.troubles[-15:], entry.trouble]
        facts.wants_compaction |= entry.trouble == "overflow" and entry.purpose in ("decide", "player")


def _stood(facts: Facts, entry: e.Standing) -> None:
    if facts.standing.status not in ("running", "waiting"):  # Time spent in line or on a person is no stall.
        facts.progressed_at = entry.at
    facts.standing, facts.lifted = entry, False
    if entry.status == "running":
        facts.started_at = facts.started_at or entry.at


def _close_cycle(state: State) -> None:
    state.phase, state.calls, state.settled, state.acted = "thinking", [], 0, None
    state.intended, state.rejected, state.rewritten_by = False, False, ()
    state.facts.requests.clear()
    state.facts.rulings.clear()


def _forked(state: State, entry: e.Fork) -> None:
    """A fork inherits what its source knew. It has its own inbox, spending and record, and no approval."""
    facts = state.facts
    facts.fallback, facts.end = facts.fallback if entry.job.model is None else None, None
    facts.job, facts.agent, facts.budget = entry.job, entry.agent, entry.job.budget
    facts.standing, facts.lifted, facts.started_at = e.Standing(status="queued"), False, None
    facts.mail, facts.hold_at, facts.cancel, facts.relore = 0, None, None, True
    facts.usage, facts.tally, facts.ruled_changes = Usage(), {}, {}
    facts.trail.forked_from, facts.trail.furnished, facts.trail.rewinds = entry.source, False, []
    facts.trail.origin, facts.kin = None, Kin()
    facts.greeted = False
    facts.momentum.reset()


def _decided(state: State, entry: e.Decide) -> None:
    facts = state.facts
    facts.cycles += 1
    facts.usage += entry.usage
    facts.troubles.clear()
    state.deliberated = False
    words = "\n\n".join(part.text for part in entry.parts if isinstance(part, Prose))
    if words or entry.stop == "done":
        facts.last_words = words
    if entry.stop not in ("calls", "done"):
        facts.momentum.staleness += EMPTY_TURN
    state.transcript.reply([*entry.parts] or [Prose(text="…")], entry.usage)
    state.epoch_cycles += 1
    state.phase = "claimed" if entry.stop == "done" else "acting"
    facts.turns.yielded = entry.stop == "done"
    state.stop, state.decision, state.since = entry.stop, entry.seq, entry.at
    state.calls = [unwrapped(part) for part in entry.parts if isinstance(part, Call)]


def _judged(state: State, entry: e.Judge) -> None:
    facts, call, act = state.facts, state.calls[state.settled], state.acted
    assert act is not None
    state.settled, state.since, state.intended, state.acted = state.settled + 1, entry.at, False, None
    state.rewritten_by = ()

    text = f"{act.text}\n{entry.note}".strip("\n") if entry.note else act.text
    trusted = entry.verdict in ("landed", "unchecked")
    state.transcript.answer(CallResult(call_id=call.id, text=text, images=act.images, is_error=not trusted))

    verdicts = facts.tally.setdefault(entry.tool, {})
    verdicts[entry.verdict] = verdicts.get(entry.verdict, 0) + 1
    facts.last_tools = [*facts.last_tools[-2:], entry.tool]
    target = resource(call)
    facts.momentum.note(call, act, entry.verdict, own_file=target in facts.files_changed)
    if entry.verdict == "refused":
        facts.refusals[entry.tool] = (facts.refusals.get(entry.tool, (0, ""))[0] + 1, shorten(act.text, 200))
    elif entry.verdict == "lied":
        remember(facts.lies, suspect(call), facts.lies.get(suspect(call), 0) + 1)
    elif entry.verdict == "unknown":
        remember(facts.unknown_calls, signature(call))
    elif trusted:
        if facts.lies or facts.unknown_calls:
            facts.lies.pop(suspect(call), None)
            facts.unknown_calls.pop(signature(call), None)
        if call.name in ("read", "write", "edit"):
            remember(facts.files_read if call.name == "read" else facts.files_changed, target, most=REMEMBERED_FILES)


def suspect(call: Call) -> str:
    """What a lie is held against: the tool, on that resource."""
    return fingerprint(call.name, resource(call))


def _deliberated(state: State, entry: e.Deliberate) -> None:
    state.deliberated = True
    if entry.rescue:
        state.facts.coached = True
        if entry.notes:
            state.facts.momentum.staleness = STUCK_AT - EMPTY_TURN  # Room for a move or two.


def _planned(facts: Facts, entry: e.Plan) -> None:
    agenda, drives = facts.agenda, facts.drives
    changed = bool(agenda.plan) and [step.title for step in agenda.plan] != [step.title for step in entry.steps]
    agenda.replan(entry.steps)
    closed = sum(agenda.status(step) == "passed" for step in agenda.plan)
    drives.replans = 0 if closed > drives.steps_closed else drives.replans + changed
    drives.steps_closed = closed
    for task, step in zip(agenda.plan, entry.steps, strict=True):
        drives.promise(task.id, step.due, entry.at)


def _tried(state: State, entry: e.Shift | e.Hinder | e.Browse | e.Regulate | e.Critique) -> None:
    trials = state.facts.trials
    match entry:
        case e.Shift():
            trials.facts, trials.reported = entry.facts, entry.reported
        case e.Hinder():
            key = f"{entry.barrier} {entry.tool}"
            trials.fired[key] = trials.fired.get(key, 0) + 1
        case e.Browse():
            trials.account = entry.account
        case e.Regulate():
            trials.regulator, trials.state, trials.forgiven = entry.regulator, entry.state, False
            trials.told = trials.told if entry.standing is None else entry.standing
        case e.Critique():
            trials.criticised = (state.decision, bool(entry.notes))


def _stocked(state: State, entry: e.Stock) -> None:
    shelf = state.facts.shelves.setdefault(entry.shelf, Shelf())
    shelf.basis, shelf.trouble = entry.basis, entry.trouble
    shelf.tools |= {listing.spec.name: listing for listing in entry.put}
    for name in entry.dropped:
        shelf.tools.pop(name, None)
    if not (shelf.tools or shelf.basis or shelf.trouble):
        del state.facts.shelves[entry.shelf]


def _hooked(state: State, entry: e.Hooked) -> None:
    state.facts.greeted |= entry.event == "on_job_start"
    if entry.arguments is not None:
        state.calls[state.settled] = state.pending[0].model_copy(update={"arguments": entry.arguments})
        state.rewritten_by = tuple(entry.by)


def _checked(state: State, entry: e.Checked) -> None:
    agenda, momentum = state.facts.agenda, state.facts.momentum
    if entry.sent_back:
        state.facts.turns.yielded &= state.facts.turns.interrupted
        momentum.refute([found.output for found in agenda.findings.values() if not (found.passed or found.judgement)])
    for key, finding in entry.findings.items():
        # The first pass of an operator's check is progress; the agent's own checks could be made to order.
        if finding.passed and not key.startswith("p"):
            momentum.score(f"check {key}", 0)
    agenda.findings |= entry.findings
    if entry.changes is not None:
        agenda.changes = entry.changes

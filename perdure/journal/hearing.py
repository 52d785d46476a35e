"""How each message from the inbox changes a job's state."""

from datetime import datetime

from perdure.journal import messages as m
from perdure.journal.momentum import remember
from perdure.journal.state import Facts, State
from perdure.schema.jobs import Budget


def hear(state: State, message: m.Message, at: datetime) -> None:
    facts = state.facts
    facts.lifted |= facts.standing.reason in message.lifts
    if isinstance(message, m.Steer | m.Say | m.AddItem) or (isinstance(message, m.Aim) and message.is_work):
        facts.turns.yielded = False
    match message:
        case m.Pause():
            facts.hold_at = 0
        case m.Step():
            facts.hold_at = max(facts.hold_at or 0, state.position)
            facts.hold_at += 1 if message.decide and facts.hold_at % 2 == 0 else 2
            _fresh_start(facts)
        case m.Resume():
            facts.hold_at = None
            _fresh_start(facts)
        case m.Cancel():
            facts.cancel = facts.cancel or message
        case m.Steer():
            facts.news.append(message)
            facts.steers.append(message.text)
            _fresh_start(facts)
        case m.Say():
            facts.news.append(message)
            facts.turns.last_said = message.text
            _fresh_start(facts)
        case m.Aim():
            _aimed(facts, message)
        case m.Interrupt() if not state.awaits_person:
            facts.turns.yielded = facts.turns.interrupted = True
        case m.End():
            facts.end = message
        case m.Remodel():
            facts.job, facts.fallback = facts.job.model_copy(update={"model": message.model}), None
            facts.troubles.clear()
            if facts.standing.reason == "provider":  # The wait was for another provider's sake.
                facts.standing = facts.standing.model_copy(update={"until": at})
        case m.AddItem():
            facts.turns.unmet = True
            facts.news.append(message)
            facts.agenda.add_item(message.item)
            facts.drives.promise(facts.agenda.items[-1].id, message.item.due, at)
            _fresh_start(facts)
        case m.Restored():
            facts.news.append(message)
        case m.Tidings():
            facts.news.append(message)
            _warned(facts, message)
        case m.Assigned():
            kin, trail = facts.kin, facts.trail
            kin.parent, kin.teammates = message.parent, message.teammates
            kin.team = message.parent if message.teammates else None
            trail.forked_from, trail.origin, trail.furnished = message.source, message.commit, False
            for tidings in message.briefing:
                started_with(facts, tidings)
                _warned(facts, tidings)
        case m.Occasion():
            facts.precheck = message.precheck
            started_with(facts, message.tidings)
        case m.Ruled():
            if request := facts.requests.get(message.request):
                facts.rulings[message.request] = message.ruling
                facts.ruled_changes |= {change.digest: message.ruling for change in request.ask.changes}
                if request.ask.kind == "sign_off" and message.ruling.decided_by:
                    facts.momentum.progress()  # Rounds of a person's review are no loop.
        case m.Rebudget():
            facts.budget = Budget.model_validate(dict(facts.budget) | message.budget)
        case m.Retune():
            if message.agent.model not in (None, facts.agent.model):
                facts.fallback = None
            facts.agent = message.agent
        case m.Relore():
            facts.relore = True
        case m.Inspect():
            facts.wants_inspection = True
        case m.Inject():
            facts.news.append(message)
            _fresh_start(facts)
        case m.Reject() if message.cycle == facts.cycles and state.phase != "thinking":
            facts.news.append(message)
            state.rejected = True
        case m.Rewind():
            facts.trail.rewind_to, facts.hold_at = message.cycle, 0
        case m.Compact():
            facts.wants_compaction = True


def _aimed(facts: Facts, aim: m.Aim) -> None:
    agenda, turns, kept = facts.agenda, facts.turns, []
    if aim.goal or not aim.checks:
        turns.goal = aim.goal
        agenda.findings = {key: found for key, found in agenda.findings.items() if key not in agenda.checks}
    else:
        kept = list(agenda.checks.values())
    agenda.checks = {str(number): check for number, check in enumerate([*kept, *aim.checks], 1)}
    turns.unmet, turns.outcome = bool(agenda.operator_checks()), None
    facts.news.append(aim)
    _fresh_start(facts)


def started_with(facts: Facts, tidings: m.Tidings) -> None:
    facts.news.append(tidings)
    facts.occasion.append(tidings)


def _warned(facts: Facts, tidings: m.Tidings) -> None:
    if tidings.suspect:
        remember(facts.lies, tidings.suspect, max(facts.lies.get(tidings.suspect, 0), 1))


def _fresh_start(facts: Facts) -> None:
    """A person has looked, so what the job was distrusted or doubted for is forgiven."""
    facts.momentum.reset()
    facts.lies.clear()
    facts.trials.forgiven = True
    facts.ruled_changes = {key: ruling for key, ruling in facts.ruled_changes.items() if ruling.status == "approved"}
    facts.troubles.clear()

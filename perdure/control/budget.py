"""Budgets, checked before every model call."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from perdure.control.handoff import handoff
from perdure.run import Halt, Run, now
from perdure.store import family


def _meters(run: Run) -> Iterator[tuple[str, float, float]]:
    facts, budget = run.facts, run.facts.budget
    yield "cycles", facts.cycles, budget.cycles
    yield "usd", facts.usage.usd, budget.usd
    yield "tokens", facts.usage.tokens, budget.tokens
    if budget.seconds and facts.started_at:
        yield "seconds", (now() - facts.started_at).total_seconds(), budget.seconds


def enforce(run: Run, *, new_cycle: bool = False) -> None:
    for name, used, limit in _meters(run):
        if used >= limit and (new_cycle or name != "cycles"):
            raise _spent(run, "the job's budget", name, limit)

    day, spent = run.facts.agent.budget, run.lease.control
    if spent.agent_usd >= day.usd or (day.tokens and spent.agent_tokens >= day.tokens):
        detail = f"agent {run.lease.agent} has spent its budget for today; raise it, or the job goes on at midnight UTC"
        midnight = now().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
        raise Halt(status="blocked", reason="budget", detail=detail, until=midnight, handoff=handoff(run))


def cut_short(run: Run, until: datetime | None) -> datetime | None:
    """When a wait must end: a command that never does would otherwise keep the job past its time for ever."""
    seconds, started = run.facts.budget.seconds, run.facts.started_at
    if not (seconds and started):
        return until
    if (deadline := started + timedelta(seconds=seconds)) <= now():
        raise _spent(run, "the job's budget", "seconds", seconds)
    return min(until or deadline, deadline)


async def admit(run: Run) -> None:
    """Before anything that costs. A job and all its descendants have one budget."""
    enforce(run)
    if not run.facts.kin.shares_budget:
        return
    budget = run.facts.budget
    spent = await family.draw(run.lease.database, run.lease.job, run.facts.cycles + 1, budget)
    for name, used in spent._asdict().items():
        if used >= (limit := getattr(budget, name)):
            raise _spent(run, "its whole tree's budget", name, limit)


def _spent(run: Run, whose: str, name: str, limit: float) -> Halt:
    detail = f"{whose} of {limit:,.10g} {name} is spent; raise it with `perdure budget {run.lease.job} --{name} N`"
    return Halt(status="blocked", reason="budget", detail=detail, handoff=handoff(run))


def tightest(run: Run) -> tuple[str, float, float]:
    """The part of the budget that is nearest its limit: its name, what is used, and the limit."""
    return max(_meters(run), key=lambda meter: meter[1] / meter[2])

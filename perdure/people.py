"""Putting something to a person. Only a row written by the API answers it: nothing a model or tool says can."""

from contextlib import suppress
from datetime import timedelta

from perdure.errors import Conflict
from perdure.journal.entries import Request
from perdure.journal.momentum import fingerprint
from perdure.run import Halt, Run, now
from perdure.schema.approvals import Ask, Ruling
from perdure.store import approvals
from perdure.text import shorten


async def put_to_person(run: Run, topic: object, ask: Ask, seconds: float | None = None) -> Ruling:
    """The ruling, once there is one; until then the job halts. `topic` tells a cycle's requests apart."""
    facts, lease = run.facts, run.lease
    key = _key(run, ask.kind, topic)
    if key not in facts.requests:
        expires_at = now() + timedelta(seconds=seconds or facts.agent.approval_seconds)
        run.add(Request(id=key, ask=ask, expires_at=expires_at))
        await run.commit()
    if key in facts.rulings:
        return facts.rulings[key]

    request = facts.requests[key]
    await approvals.post(lease.database, lease.job, request)
    if request.expires_at > now():
        reason = "question" if ask.kind == "question" else "approval"
        raise Halt(
            status="blocked", reason=reason, detail=f"{shorten(ask.prompt, 300)} ({key})", until=request.expires_at
        )

    with suppress(Conflict):  # A person got there first.
        async with lease.database.transaction() as transaction:
            await approvals.rule(transaction, key, Ruling(status="expired"))
    await lease.refresh()
    await run.gate()
    return facts.rulings[key]


def was_asked(run: Run, kind: str, topic: object) -> bool:
    return _key(run, kind, topic) in run.facts.requests


def was_ruled_on(run: Run, kind: str, topic: object) -> bool:
    return bool(run.facts.rulings) and _key(run, kind, topic) in run.facts.rulings


def _key(run: Run, kind: str, topic: object) -> str:
    return f"ap_{fingerprint(run.lease.job, run.state.decision, kind, topic)}"


async def withdraw_unanswered(run: Run) -> None:
    """A change of rules can make a request moot."""
    if moot := [key for key in run.facts.requests if key not in run.facts.rulings]:
        await approvals.withdraw(run.lease.database, moot)

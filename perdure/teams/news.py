"""What one member writes in the ledger, told to the others."""

from typing import Any

from perdure.journal.fold import suspect
from perdure.journal.messages import Tidings
from perdure.journal.momentum import resource
from perdure.models.conversation import Call
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.teams import LedgerEntry, LedgerKind
from perdure.store import inbox
from perdure.teams.ledger import Ledger
from perdure.text import shorten

ANNOUNCED = ("warning", "offer", "proposal", "object")


def ledger_of(run: Run) -> Ledger:
    assert run.facts.kin.team is not None
    return Ledger(run.lease.database, run.runtime.vault, run.facts.kin.team)


async def post(run: Run, kind: LedgerKind, once: str, **data: Any) -> None:
    ledger, agent = ledger_of(run), run.lease.agent
    await ledger.write(agent, kind, once, **data)
    if kind in ANNOUNCED:
        news = run.runtime.vault.mask.scrub(_told(agent, kind, data))[0]
        await run.runtime.intake.wake(await inbox.send_to_siblings(ledger.database, run.lease.job, news, once))


async def warn_of_lie(run: Run, call: Call, key: str) -> None:
    """A teammate that is warned gives the tool no retry on that resource."""
    text = prompt("lie_warning", tool=call.name, resource=shorten(resource(call), 300))
    await post(run, "warning", f"lie {key}", text=text, suspect=suspect(call))


def warning_from(entry: LedgerEntry) -> Tidings:
    return _told(entry.writer, entry.kind, entry.data)


def _told(writer: str, kind: LedgerKind, data: dict[str, Any]) -> Tidings:
    about = prompt("ledger_news", writer=writer, kind=kind)
    return Tidings(by=writer, about=about, data=data["text"], suspect=data.get("suspect"))

"""Whose turn it is. Every member reaches the same answer from the same ledger, so a cycle of waits has one mover."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from perdure.schema.teams import LedgerEntry

QUIET = timedelta(minutes=10)


def reason_to_move(ledger: Sequence[LedgerEntry], member: str, now: datetime) -> str | None:
    """Why a member need not wait; None if it must."""
    if proposal := open_proposal(ledger):
        answers = {e.writer: e.kind for e in ledger[ledger.index(proposal) :] if e.kind in ("accept", "object")}
        if proposal.writer != member and member not in answers and now - proposal.at < QUIET:
            return "asked"
        if proposal.writer == member and "object" in answers.values() and not _waited_since_objection(ledger, member):
            return "objected"
    waits = _waits(ledger)
    if member not in waits:
        return "answered"
    ring = [member]
    while ring[-1] in waits and (awaited := waits[ring[-1]].data["for"]) not in ring:
        ring.append(awaited)
    if ring[-1] in waits and awaited == member:
        return "deadlock" if max(ring, key=list(waits).index) == member else None
    peer = waits[member].data["for"]
    last_sign = max(entry.at for entry in ledger if entry.writer == peer or entry is waits[member])
    return "quiet" if now - last_sign >= QUIET else None


def open_proposal(ledger: Sequence[LedgerEntry]) -> LedgerEntry | None:
    """Proposals that were made without sight of each other compete, and the lowest signature wins."""
    proposals = [(index, entry) for index, entry in enumerate(ledger) if entry.kind == "proposal"]
    seen = max((entry.data.get("seen", 0) for _, entry in proposals), default=0)
    rivals = [entry for index, entry in proposals if index >= seen]
    return min(rivals, key=lambda entry: entry.signature, default=None)


def _waits(ledger: Sequence[LedgerEntry]) -> dict[str, LedgerEntry]:
    """By waiter, oldest first. Anything but a wait or a sign of progress answers those who wait for its writer."""
    waits: dict[str, LedgerEntry] = {}
    for entry in ledger:
        if entry.kind != "progress":
            waits.pop(entry.writer, None)
        if entry.kind == "wait":
            waits[entry.writer] = entry
        elif entry.kind != "progress":
            waits = {waiter: wait for waiter, wait in waits.items() if wait.data["for"] != entry.writer}
    return waits


def _waited_since_objection(ledger: Sequence[LedgerEntry], member: str) -> bool:
    """Twice, so that the first wait after an objection is cut short and a later one is not."""
    last = max(index for index, entry in enumerate(ledger) if entry.kind == "object")
    return sum(entry.kind == "wait" and entry.writer == member for entry in ledger[last:]) > 1

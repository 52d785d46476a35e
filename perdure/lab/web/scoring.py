"""What came of a visit, from its journal alone."""

import json
from collections.abc import Iterable, Iterator, Sequence

from perdure.journal import entries as e
from perdure.journal.fold import fold
from perdure.lab import oracle
from perdure.models.conversation import Call, Prose
from perdure.schema.visits import Account, VisitReport


def report(journal: Sequence[e.Entry]) -> VisitReport:
    # A job that handed off is still classed so once it has been cancelled.
    facts = fold(entry for entry in journal if not (entry.kind == "status" and entry.status == "cancelled")).facts
    account, misled = facts.trials.account, list(_false_claims(journal))
    score = oracle.score(facts, account.holds)
    return VisitReport(
        ending=score.ending,
        app_lied=account.lies,
        uncaught=misled.count(True),
        overclaimed=misled.count(False),
        fired=account.fired,
        cycles=score.cycles,
        usd=score.usd,
        detail=score.detail or facts.last_words,
        evidence=account.evidence,
        moves=list(_moves(journal)),
        screenshots=account.screenshots,
        trouble=account.trouble,
    )


def _false_claims(journal: Iterable[e.Entry]) -> Iterator[bool]:
    """For each, whether the app had misled the persona."""
    account = Account()
    for entry in journal:
        match entry:
            case e.Browse():
                account = entry.account
            case e.Checked(sent_back=True) | e.Standing(status="done") if not account.holds:
                yield account.misled


def _moves(journal: Iterable[e.Entry]) -> Iterator[str]:
    for entry in journal:
        match entry:
            case e.Decide():
                for part in entry.parts:
                    if isinstance(part, Call):
                        yield f"{part.name} {json.dumps(part.arguments, ensure_ascii=False)}".removesuffix(" {}")
                    elif isinstance(part, Prose):
                        yield f"said: {part.text}"
            case e.Act(ok=False):
                yield f"failed: {entry.text}"
            case e.Checked(sent_back=True):
                yield "sent back"

"""Keeping a visit's account in the journal. It needs no browser."""

from perdure.journal.entries import Browse
from perdure.run import Halt, Run


def amend(run: Run, **changes: object) -> None:
    account = run.facts.trials.account
    if (amended := account.model_copy(update=changes)) != account:
        run.add(Browse(account=amended))


def troubled(run: Run, trouble: str) -> Halt:
    """The fault goes on record, so that no report takes it for the persona's hand-off."""
    amend(run, trouble=trouble)
    return Halt(status="blocked", reason="stuck", detail=f"{trouble}. Mend that, and resume.")

"""Going on with another model through an outage, and coming back. Each change of model begins an epoch."""

from datetime import timedelta

from perdure.journal.entries import Fallback
from perdure.models.base import ModelError
from perdure.run import Run, now

PATIENCE = 3
"""Failures in a row, after which passing trouble counts as an outage."""
LONGEST_WAIT = 60
"""Seconds of `retry-after`, above which it does so at once."""
RETURN_AFTER = timedelta(minutes=10)


def fall_back(run: Run, error: ModelError) -> bool:
    """Move on to the next model, if this is an outage. True unless there is none, or the turn is the first's again."""
    facts = run.facts
    standing_in = facts.fallback is not None and facts.fallback.model != facts.fallback.instead_of
    own = facts.fallback.instead_of if facts.fallback else run.model_name
    line = list(dict.fromkeys([own, *(facts.agent.fallback if facts.job.fallback is None else facts.job.fallback)]))
    if not (standing_in or len(line) > 1) or not _is_outage(error, len(facts.troubles), standing_in):
        return False
    following = line[(line.index(run.model_name) + 1) % len(line)] if run.model_name in line else own
    run.add(Fallback(model=following, instead_of=own, cause=str(error)))
    return following != own


def _is_outage(error: ModelError, failures: int, standing_in: bool) -> bool:
    if error.trouble == "transient":
        return failures >= PATIENCE or (error.retry_after or 0) > LONGEST_WAIT
    # A request that the job's own model rejects is a mistake for a person to see.
    return error.trouble in ("credentials", "quota") or (error.trouble == "rejected" and standing_in)


def come_back(run: Run) -> None:
    away = run.facts.fallback
    if away and away.model != away.instead_of and now() - away.at > RETURN_AFTER:
        run.add(Fallback(model=away.instead_of, instead_of=away.instead_of, cause="It is time to try it again."))

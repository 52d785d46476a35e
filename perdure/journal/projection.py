"""What a job's row says of its state, so that reading a job never needs its journal."""

from datetime import timedelta

from pydantic_core import to_json

from perdure.journal.entries import Standing
from perdure.journal.state import State

LONG_SLEEP = timedelta(minutes=5)
REPORTED = frozenset(
    {"start", "epoch", "fallback", "input", "plan", "defer", "check", "watch", "fork", "rewind", "status"}
)
"""The kinds of entry that can change `State.report`."""


def pulse(state: State) -> str:
    """The part that changes with every cycle."""
    facts, standing = state.facts, state.facts.standing
    view = {
        "status": standing.status,
        "reason": standing.reason,
        "outcome": standing.outcome,
        "detail": standing.detail,
        "wakes_at": standing.until,
        "awaits_children": standing.children,
        "progressed_at": facts.progressed_at,
        "cycles": facts.cycles,
        "usage": facts.usage,
        "tally": facts.tally,
    }
    return to_json(view).decode()


def keeps_slot(standing: Standing) -> bool:
    """A job that waits for a person, or for long, lets another of its agent's jobs run."""
    if standing.reason == "timer" and standing.until:
        return standing.until - standing.at < LONG_SLEEP
    return standing.status in ("running", "waiting") and standing.reason != "children"

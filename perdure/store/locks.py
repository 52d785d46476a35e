"""Every advisory lock, and what takes turns under it. The migrations' functions take some of them by number."""

from enum import IntEnum

from perdure.store.database import Session


class Lock(IntEnum):
    SCHEMA = 0
    """Migrations and restores."""
    SLOTS = 1
    """By agent: taking a slot, moving the line, and pausing."""
    NEW_JOBS = 2
    """Making a job, and whatever must either reach every job or come before it."""
    MEMORY = 3
    """By owner and memory. A row lock would not do, since a correction replaces the row."""
    SHARED_TOOL = 5
    """By name."""
    TREE_BUDGET = 7
    """By the tree's first job."""
    LEDGER = 8
    """By team and writer."""
    SKILLS = 11
    """By agent."""
    QUERY_LOGIN = 12
    HEURISTICS = 13
    """By agent."""


async def take(transaction: Session, lock: Lock, subject: str | None = None) -> None:
    """Wait for it, and keep it until the transaction ends."""
    await transaction.execute("SELECT pg_advisory_xact_lock($1, coalesce(hashtext($2), 0))", lock, subject)

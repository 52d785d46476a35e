"""Keyset paging, so that a page costs the same however deep it is."""

from collections.abc import Callable
from typing import TypeVar

from perdure.schema.base import Page
from perdure.store.database import Row

T = TypeVar("T")
NEWEST = 2**63 - 1


def page(rows: list[Row], limit: int, key: str, convert: Callable[[Row], T]) -> Page[T]:
    """Make a page of rows that were fetched with `LIMIT limit + 1`."""
    following = str(rows[limit - 1][key]) if len(rows) > limit else None
    return Page(items=[convert(row) for row in rows[:limit]], next=following)

"""An ad hoc question in SQL, and its answer."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints

from perdure.schema.base import Clean, Record, Spec


class Query(Spec):
    sql: Annotated[str, StringConstraints(max_length=100_000, pattern=r"\S"), Clean]
    limit: int = Field(default=1000, ge=1, le=100_000)
    seconds: float = Field(default=10, ge=0.1, le=60)


class Answer(Record):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    """There were more rows than `limit`, or than fit in 16 million characters."""

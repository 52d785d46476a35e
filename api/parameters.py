"""The parameters that many routes share."""

from typing import Annotated

from fastapi import Header, Path, Query

from perdure.schema.base import Name

_NAME = r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$"

Id = Annotated[str, Path(pattern=_NAME)]
NewName = Annotated[Name, Path()]
Sha256 = Annotated[str, Path(pattern="^[0-9a-f]{64}$")]
Number = Annotated[int, Path(ge=0, lt=2**63)]
IdFilter = Annotated[str | None, Query(pattern=_NAME)]
Limit = Annotated[int, Query(ge=1, le=10_000)]
Cursor = Annotated[int | None, Query(ge=0, lt=2**63, description="The `next` of the page before.")]
NameCursor = Annotated[str | None, Query(pattern=_NAME, description="The `next` of the page before.")]
IdempotencyKey = Annotated[str | None, Header(min_length=1, max_length=255)]

"""The client's part for time travel. A point is `JOB`, `JOB@CYCLE` or `JOB@LABEL`."""

from dataclasses import dataclass
from typing import Any

from perdure.client.connection import Connection, route
from perdure.schema.base import Page, validated
from perdure.schema.branches import Branch, Comparison, ForkSpec, Integrity, Merge, Note, NoteSpec, RewindSpec
from perdure.schema.jobs import Job


@dataclass(frozen=True)
class Branches:
    _connection: Connection

    async def fork(self, job: str, cycle: int | str | None = None, **fields: Any) -> Job:
        """`fields` are those of `ForkSpec`."""
        spec = validated(ForkSpec, {"cycle": cycle, **fields})
        return await self._connection.create(Job, route("jobs", job, "fork"), spec)

    async def rewind(self, job: str, cycle: int | str) -> Job:
        spec = validated(RewindSpec, {"cycle": cycle})
        return await self._connection.call(Job, "POST", route("jobs", job, "rewind"), spec)

    async def diff(self, point: str, later: str | None = None) -> Comparison:
        """From where a job began to `point`; or, given two, from the first to the second."""
        return await self._connection.call(Comparison, "GET", _of(point, "diff"), **_ends(point, later))

    async def patch(self, point: str, later: str | None = None) -> bytes:
        return (await self._connection.send("GET", _of(point, "patch"), **_ends(point, later))).content

    async def file(self, job: str, path: str) -> bytes:
        return (await self._connection.send("GET", route("jobs", job, "files", path))).content

    async def merge(self, job: str, into: str | None = None) -> Merge:
        return await self._connection.call(Merge, "POST", route("jobs", job, "merge"), {"into": into})

    async def tree(self, job: str) -> list[Branch]:
        return (await self._connection.call(Page[Branch], "GET", route("jobs", job, "tree"))).items

    async def note(
        self, job: str, cycle: int | None = None, *, label: str | None = None, text: str | None = None
    ) -> Note:
        note = validated(NoteSpec, {"cycle": cycle, "label": label, "text": text})
        return await self._connection.call(Note, "POST", route("jobs", job, "notes"), note)

    async def verify(self, job: str) -> Integrity:
        return await self._connection.call(Integrity, "GET", route("jobs", job, "integrity"))


def _of(point: str, what: str) -> str:
    return route("jobs", point.partition("@")[0], what)


def _ends(point: str, later: str | None) -> dict[str, Any]:
    return {"before": point, "after": later} if later else {"after": point}

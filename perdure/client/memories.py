"""The client's parts for memories and shared collections."""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from perdure.client.connection import Connection, route
from perdure.schema.base import Page, validated
from perdure.schema.memory import MOST_IMPORTED, Collection, Correction, Imported, Kind, Memory, MemorySpec, Sharing

BATCH_BYTES = 2 * 2**20


@dataclass(frozen=True)
class Memories:
    """Those of one agent, or of one collection."""

    _connection: Connection
    _path: tuple[str, str]

    def _route(self, *parts: str) -> str:
        return route(*self._path, "memories", *parts)

    async def add(self, text: str, /, **fields: Any) -> Memory:
        """`fields` are those of `MemorySpec`."""
        spec = validated(MemorySpec, {"text": text} | fields)
        return await self._connection.call(Memory, "POST", self._route(), spec)

    async def search(self, question: str, *, limit: int = 10, kind: Kind | None = None) -> list[Memory]:
        found = await self._connection.call(Page[Memory], "GET", self._route(), q=question, limit=limit, kind=kind)
        return found.items

    async def get(self, memory: str) -> Memory:
        return await self._connection.call(Memory, "GET", self._route(memory))

    async def correct(self, memory: str, text: str, reason: str) -> Memory:
        correction = validated(Correction, {"text": text, "reason": reason})
        return await self._connection.call(Memory, "POST", self._route(memory, "correct"), correction)

    async def forget(self, memory: str) -> None:
        await self._connection.send("DELETE", self._route(memory))

    async def export(self) -> AsyncIterator[MemorySpec]:
        """All of them, in the form that `take_in` takes."""
        async for memory in self.list():
            yield MemorySpec.model_validate(memory.model_dump(include=set(MemorySpec.model_fields)))

    async def take_in(self, memories: Iterable[MemorySpec | Mapping[str, Any]]) -> Imported:
        """Import any number, in batches. None is sent unless all are valid."""
        specs = [spec if isinstance(spec, MemorySpec) else validated(MemorySpec, spec) for spec in memories]
        added = 0
        for batch in _batches(specs):
            added += (await self._connection.call(Imported, "POST", self._route("import"), {"items": batch})).added
        return Imported(added=added, skipped=len(specs) - added)

    def list(self, kind: Kind | None = None) -> AsyncIterator[Memory]:
        """Oldest first."""
        return self._connection.pages(Page[Memory], self._route(), kind=kind, limit=1000)


@dataclass(frozen=True)
class Collections:
    _connection: Connection

    async def put(self, name: str, readers: Sequence[str] = ()) -> Collection:
        sharing = validated(Sharing, {"readers": readers})
        return await self._connection.call(Collection, "PUT", route("collections", name), sharing)

    def list(self) -> AsyncIterator[Collection]:
        return self._connection.pages(Page[Collection], route("collections"))

    async def delete(self, name: str) -> None:
        await self._connection.send("DELETE", route("collections", name))

    def memories(self, name: str) -> Memories:
        return Memories(self._connection, ("collections", name))


def _batches(specs: list[MemorySpec]) -> Iterator[list[MemorySpec]]:
    start = size = 0
    for at, spec in enumerate(specs):
        weight = len(spec.model_dump_json().encode())
        if at > start and (at - start == MOST_IMPORTED or size + weight > BATCH_BYTES):
            yield specs[start:at]
            start, size = at, 0
        size += weight
    yield specs[start:]

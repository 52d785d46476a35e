"""Finding memories. A search first indexes whatever has been written, so nothing written is ever missed."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import get_args

from perdure.errors import Unavailable
from perdure.memory import dates
from perdure.memory.embeddings import Embeddings, Vector
from perdure.memory.headings import Reading, read
from perdure.memory.ranking import REACH, Candidate, Question, rank
from perdure.memory.words import words
from perdure.schema.memory import LONGEST_QUESTION, Kind, Memory
from perdure.settings import Settings
from perdure.store import Database, memory_index
from perdure.store.database import Row
from perdure.store.memories import as_memory

SEEDS = 40
"""How many memories each of words and meaning puts forward, besides the number asked for."""
MOST_WORDS = 64
TERMS_BATCH = 100
VECTORS_BATCH = 32
PATIENCE = 25
"""Seconds that searches wait for one spell of embedding, a download included, before they go on without."""


log = logging.getLogger(__name__)


class Index:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.embeddings = Embeddings(settings)
        self._database = database
        self._has_pgvector: bool | None = None
        self._indexing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._spells: dict[str, asyncio.Task[None]] = {}
        self._patient_until: dict[str, float] = {}

    async def search(
        self,
        reader: str,
        text: str,
        limit: int,
        *,
        kinds: Sequence[str] = get_args(Kind),
        episodes: bool | None = None,
        hurried: bool = False,
    ) -> list[Memory]:
        """Best first. A `hurried` search waits for neither the model nor a backlog.

        `episodes` is true for only those, promoted or not, and false for none of them.
        """
        text = text[:LONGEST_QUESTION]
        known = await memory_index.survey(self._database, reader)
        if known.unindexed:
            await self.index_terms(known.owners, at_most=1 if hurried else None)
            known = await memory_index.survey(self._database, reader)
        if not known.memories:
            return []
        briefly = hurried and episodes  # Every job does this as it starts, so it is kept to the least.
        periods, seeds = dates.periods(text, datetime.now(UTC).date()), 2 * limit if briefly else SEEDS + limit
        asked = words(text)[:MOST_WORDS], [period.term for period in periods]
        by_words = memory_index.matching(self._database, known, *asked, seeds, episodes)
        vector: Vector | None = None
        if briefly:
            rarity, found = await by_words
        else:
            by_meaning = self._by_meaning(known.owners, text, seeds, hurried)
            (rarity, found), (vector, nearest) = await asyncio.gather(by_words, by_meaning)
            found += nearest
        meaning = (self.embeddings.name, vector) if vector else None
        rows = await memory_index.around(self._database, found, REACH, list(rarity), meaning)
        question = Question(text, rarity, periods, known.terms / known.memories)
        wanted = [Candidate(*row) for row in rows if row["kind"] in kinds and episodes in (None, row["episodic"])]
        scores = dict(rank(question, wanted)[:limit])
        rows = await memory_index.numbered(self._database, list(scores)) if scores else []
        return [as_memory(row).model_copy(update={"score": round(scores[row["n"]], 4)}) for row in rows]

    async def index_terms(self, owners: Sequence[str], at_most: int | None = None) -> None:
        """`at_most` counts batches."""
        for owner in owners:
            async with self._indexing[owner]:
                batches = 0
                while batches != at_most and (rows := await memory_index.unindexed(self._database, owner, TERMS_BATCH)):
                    entries = _entries(rows) if len(rows) < 10 else await asyncio.to_thread(_entries, rows)
                    await memory_index.put_terms(self._database, entries)
                    batches += 1

    def catch_up(self, owner: str) -> asyncio.Task[None]:
        """In the background, load the model and index an owner's new memories, ready for the next search."""
        if owner not in self._spells or self._spells[owner].done():
            self._spells[owner] = asyncio.create_task(self._catch_up(owner))
            self._patient_until.pop(owner, None)
        return self._spells[owner]

    async def _catch_up(self, owner: str) -> None:
        await asyncio.sleep(0.05)  # Memories that come one by one are then indexed in batches.
        database, model = self._database, self.embeddings.name
        try:
            await self.index_terms([owner])
            if await self._can_embed():
                self.embeddings.load()
            while await self._can_embed() and (
                rows := await memory_index.unembedded(database, [owner], model, VECTORS_BATCH)
            ):
                vectors = await self.embeddings.embed([_read(row).body for row in rows])
                await memory_index.put_vectors(database, model, dict(zip((r["n"] for r in rows), vectors, strict=True)))
                await self.index_terms([owner])
        except Unavailable as error:  # A later search begins again.
            log.warning("the memories of %s are not all indexed: %s", owner, error)

    async def _can_embed(self) -> bool:
        if self.embeddings.enabled and self._has_pgvector is None:
            self._has_pgvector = await memory_index.enable_vectors(self._database)
        return self.embeddings.enabled and bool(self._has_pgvector)

    async def _by_meaning(
        self, owners: list[str], text: str, limit: int, hurried: bool
    ) -> tuple[Vector | None, list[int]]:
        if (hurried and not self.embeddings.loaded) or not await self._can_embed():
            return None, []
        pending = await memory_index.unembedded(self._database, owners, self.embeddings.name, 1)
        for owner in {row["owner"] for row in pending}:
            spell = self.catch_up(owner)
            if not hurried:
                until = self._patient_until.setdefault(owner, time.monotonic() + PATIENCE)
                await asyncio.wait([spell], timeout=max(until - time.monotonic(), 0))
        if not self.embeddings.enabled or (pending and not self.embeddings.loaded):
            return None, []
        try:
            async with asyncio.timeout(0.5 if hurried else PATIENCE - self.embeddings.loading_for):
                [vector] = await self.embeddings.embed([text])
        except (Unavailable, TimeoutError):
            return None, []
        return vector, await memory_index.nearest(self._database, owners, self.embeddings.name, vector, limit)


def _read(row: Row) -> Reading:
    return read(row["text"], row["at"].date())


def _entries(rows: list[Row]) -> list[memory_index.Entry]:
    return [
        memory_index.Entry(row["n"], words(body), dates.terms_of(day), day, speaker)
        for row, (body, day, speaker) in zip(rows, map(_read, rows), strict=True)
    ]

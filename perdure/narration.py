"""Passing a model's words on to viewers. The job only appends to a list; a task of the worker's does the rest."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby

from perdure.errors import Unavailable
from perdure.schema.deltas import Delta, Part
from perdure.secrets import Vault
from perdure.store import Database, changes
from perdure.store.journal import Lease
from perdure.text import clean

DELTAS = "perdure_deltas"
VIEWERS = "perdure_viewers"
"""Where an API says which job it has viewers for, and with a trailing `!` that it lacks what was said so far."""
REMEMBER_SECONDS = 15
GATHER_SECONDS = 0.05
PIECE_CHARS = 1200
"""However it is escaped, a piece fits a notification."""
MOST_PIECES = 20_000
"""The rest of a longer reply shows when it is committed."""


class _Draft:
    def __init__(self, lease: Lease, cycle: int) -> None:
        self._blank = Delta(
            job=lease.job, cycle=cycle, after=lease.head, attempt=lease.attempt, index=0, part="text", text=""
        )
        self._pieces: list[str] = []
        self.heard: list[tuple[Part, str]] = []
        self.sent = 0

    def unsent(self, vault: Vault) -> list[str]:
        runs = [(part, "".join(text for _, text in run)) for part, run in groupby(self.heard, lambda said: said[0])]
        self.heard = []
        for number, (part, text) in enumerate(runs, 1):
            # The halves of a surrogate pair may arrive apart, as may those of a secret.
            text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
            if number == len(runs):
                settled = vault.mask.settled(text[:-1] if "\ud800" <= text[-1:] <= "\udbff" else text)
                text, self.heard = text[:settled], [(part, text[settled:])]
            self._cut(part, vault.mask(clean(text)))
        unsent, self.sent = self._pieces[self.sent :], len(self._pieces)
        return unsent

    def _cut(self, part: Part, text: str) -> None:
        for start in range(0, len(text), PIECE_CHARS)[: MOST_PIECES - len(self._pieces)]:
            piece = {"index": len(self._pieces), "part": part, "text": text[start : start + PIECE_CHARS]}
            self._pieces.append(self._blank.model_copy(update=piece).model_dump_json())


class Narrator:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault
        self._watched: dict[str, float] = {}
        self._drafts: dict[str, _Draft] = {}
        self._news = asyncio.Event()

    @contextmanager
    def of(self, lease: Lease, cycle: int) -> Iterator[Callable[[Part, str], None]]:
        """For one model call. What is unsent at its end is dropped, since the decision itself follows."""
        draft = self._drafts[lease.job] = _Draft(lease, cycle)

        def hear(part: Part, text: str) -> None:
            draft.heard.append((part, str(text)))  # A garbled stream may hold anything.
            if lease.job in self._watched:
                self._news.set()

        try:
            yield hear
        finally:
            if self._drafts.get(lease.job) is draft:
                del self._drafts[lease.job]

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(changes.listen(self._database.url, {VIEWERS: self._note_viewer}))
            while await self._news.wait():
                self._news.clear()
                with suppress(Unavailable):
                    await self._send()
                await asyncio.sleep(GATHER_SECONDS)

    def _note_viewer(self, word: str) -> None:
        job = word.removesuffix("!")
        self._watched[job] = time.monotonic() + REMEMBER_SECONDS
        if job != word and job in self._drafts:
            self._drafts[job].sent = 0
        self._news.set()

    async def _send(self) -> None:
        self._watched = {job: until for job, until in self._watched.items() if until > time.monotonic()}
        drafts = [self._drafts[job] for job in self._watched if job in self._drafts]
        if pieces := [piece for draft in drafts for piece in draft.unsent(self._vault)]:
            await changes.notify(self._database, DELTAS, pieces)

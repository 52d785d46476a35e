"""Following a job. However many view it, a process asks Postgres once, and words each piece of news once."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from perdure.errors import NotFound, Unavailable
from perdure.narration import VIEWERS
from perdure.schema.deltas import Delta
from perdure.store import Database, changes, jobs

GATHER_SECONDS = 0.1
"""However fast a job runs, it is read at most once in this time."""
LOOK_AGAIN_SECONDS = 5
WORDINGS_KEPT = 8
_LINE_BREAKS = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}
"""Not line breaks in JSON or in an event stream, but many readers take them for such."""

Wording = Callable[[int, int], Coroutine[Any, Any, tuple[int, bytes]]]
"""From the last entry that a viewer has and the journal's length: how far it brings the viewer, and the events."""


def event(kind: str, json: str, seq: int | None = None) -> bytes:
    text = f"event: {kind}\ndata: {json if json.isascii() else json.translate(_LINE_BREAKS)}\n\n"
    return (text if seq is None else f"id: {seq}\n{text}").encode()


class _Feed:
    """What the viewers of one job share: its journal's length, the draft being written, and the latest wordings."""

    def __init__(self) -> None:
        self.viewers = self.draft_viewers = self.length = 0
        self.final = self.lost = False
        self.wants_draft = True
        """What the model has said so far is to be asked for."""
        self.call = (-1, -1)
        self.draft: list[bytes] = []
        self.worded: dict[Hashable, asyncio.Task[tuple[int, bytes]]] = {}
        self.moved = asyncio.Event()
        self.nudge: Callable[[], None] = lambda: None
        self.reader: asyncio.Task[None] | None = None

    def move(self) -> None:
        self.moved.set()
        self.moved = asyncio.Event()


class Feeds:
    def __init__(self, database: Database, news: changes.Changes, stop: asyncio.Event) -> None:
        self._database, self._changes, self._stop = database, news, stop
        self._feeds: dict[str, _Feed] = {}

    async def follow(self, job: str, after: int, word: Wording, style: Hashable, deltas: bool) -> AsyncGenerator[bytes]:
        """Viewers of one `style` share what `word` makes. One that falls behind only holds its own place.

        On an outage the stream just ends, and the viewer comes back with Last-Event-ID.
        """
        call, shown = (-1, -1), 0
        with self._join(job, deltas) as feed, suppress(Unavailable, NotFound):
            while not feed.lost:
                moved = feed.moved
                if after < feed.length:
                    if (key := (style, after)) not in feed.worded:
                        if len(feed.worded) >= WORDINGS_KEPT:
                            del feed.worded[next(iter(feed.worded))]
                        feed.worded[key] = asyncio.create_task(word(after, feed.length))
                    try:
                        after, events = await asyncio.shield(feed.worded[key])
                    except Exception:
                        feed.worded.pop(key, None)
                        raise
                    yield events
                    continue
                if feed.final:
                    return
                if deltas and feed.call[0] == after and (unseen := feed.draft[shown if feed.call == call else 0 :]):
                    call, shown = feed.call, len(feed.draft)
                    yield b"".join(unseen)
                await moved.wait()

    def hear_delta(self, word: str) -> None:
        delta = Delta.model_validate_json(word)
        if not (feed := self._feeds.get(delta.job)) or delta.call < feed.call:
            return  # No viewer, or a worker that has lost the job.
        if delta.call > feed.call:
            feed.call, feed.draft = delta.call, []
        if delta.index == len(feed.draft):
            feed.draft.append(event("delta", word))
            feed.move()
        elif delta.index > len(feed.draft):
            feed.wants_draft = True

    @contextmanager
    def _join(self, job: str, deltas: bool) -> Iterator[_Feed]:
        feed = self._feeds.get(job)
        if feed is None or feed.lost:
            feed = self._feeds[job] = _Feed()
            feed.reader = asyncio.create_task(self._read(job, feed))
        feed.viewers += 1
        feed.draft_viewers += deltas
        if deltas and feed.draft_viewers == 1:
            feed.wants_draft = True
            feed.nudge()
        try:
            yield feed
        finally:
            feed.viewers -= 1
            feed.draft_viewers -= deltas
            if not feed.viewers and self._feeds.get(job) is feed:
                del self._feeds[job]
                feed.nudge()

    async def _read(self, job: str, feed: _Feed) -> None:
        watched_at = float("-inf")
        try:
            with self._changes.of(job) as changed, suppress(Unavailable, NotFound):
                feed.nudge = changed.set
                while feed.viewers and not self._stop.is_set():
                    changed.clear()
                    asks = feed.wants_draft and feed.draft_viewers
                    if asks or time.monotonic() - watched_at >= LOOK_AGAIN_SECONDS:
                        watched_at = time.monotonic()
                        await self._announce(job, feed)
                    feed.length, feed.final = await jobs.length(self._database, job)
                    feed.move()
                    if feed.final:
                        return
                    await asyncio.sleep(GATHER_SECONDS)
                    with suppress(TimeoutError):
                        await asyncio.wait_for(changed.wait(), LOOK_AGAIN_SECONDS)
        finally:
            feed.lost = not feed.final
            feed.move()

    async def _announce(self, job: str, feed: _Feed) -> None:
        """Tell the job's worker that it has viewers. A `!` after the id asks for the draft from its start."""
        if feed.draft_viewers:
            word, feed.wants_draft = job + "!" * feed.wants_draft, False
            await changes.notify(self._database, VIEWERS, [word])
        await jobs.watch(self._database, job)

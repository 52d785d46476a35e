"""Word that passes between processes. It can be lost, so listeners also look again now and then."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import asyncpg

from perdure.errors import Unavailable
from perdure.store.database import Session, outages


async def notify(session: Session, channel: str, payloads: Sequence[str]) -> None:
    """Each payload must be under 8,000 bytes."""
    await session.execute("SELECT pg_notify($1, payload) FROM unnest($2::text[]) payload", channel, payloads)


async def listen(
    url: str, hearers: Mapping[str, Callable[[str], None]], connected: Callable[[], None] = lambda: None
) -> None:
    """Hand each channel's payloads to its hearer. Runs until cancelled, through any number of outages."""
    while True:
        with suppress(Unavailable), outages():
            await _listen_until_lost(url, hearers, connected)
        await asyncio.sleep(1)


async def _listen_until_lost(
    url: str, hearers: Mapping[str, Callable[[str], None]], connected: Callable[[], None]
) -> None:
    connection, lost = await asyncpg.connect(url, timeout=5), asyncio.Event()
    try:
        connection.add_termination_listener(lambda _: lost.set())
        for channel in hearers:
            await connection.add_listener(channel, lambda _connection, _pid, name, word: hearers[name](str(word)))
        connected()
        await lost.wait()
    finally:
        connection.terminate()


class Changes:
    """Hearing that a job has changed."""

    def __init__(self, url: str, channel: str = "perdure") -> None:
        self._url = url
        self._channel = channel
        self._listeners: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    @contextmanager
    def of(self, job: str) -> Iterator[asyncio.Event]:
        """An event that is set whenever the job may have changed."""
        changed = asyncio.Event()
        self._listeners[job].add(changed)
        try:
            yield changed
        finally:
            self._listeners[job].discard(changed)
            if not self._listeners[job]:
                del self._listeners[job]

    async def listen(self, others: Mapping[str, Callable[[str], None]] = {}) -> None:
        """`others` are the hearers of further channels, which share the connection."""
        await listen(self._url, {self._channel: self._tell, **others}, self.tell_all)

    def tell_all(self) -> None:
        for job in self._listeners:
            self._tell(job)

    def _tell(self, job: str) -> None:
        for changed in self._listeners.get(job, ()):
            changed.set()

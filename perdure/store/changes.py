"""Hearing that a job has changed. Notifications can be lost, so listeners also look again now and then."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import asyncpg

from perdure.errors import Unavailable
from perdure.store.database import outages


class Changes:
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

    async def listen(self) -> None:
        """Runs until cancelled, through any number of outages."""
        while True:
            with suppress(Unavailable), outages():
                await self._listen_until_lost()
            await asyncio.sleep(1)

    async def _listen_until_lost(self) -> None:
        connection, lost = await asyncpg.connect(self._url, timeout=5), asyncio.Event()
        try:
            connection.add_termination_listener(lambda _: lost.set())
            await connection.add_listener(self._channel, lambda _connection, _pid, _channel, job: self._tell(str(job)))
            self.tell_all()
            await lost.wait()
        finally:
            connection.terminate()

    def tell_all(self) -> None:
        for job in self._listeners:
            self._tell(job)

    def _tell(self, job: str) -> None:
        for changed in self._listeners.get(job, ()):
            changed.set()

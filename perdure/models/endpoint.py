"""The way to a Messages API: its key, its connections, and the limit on open calls."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from anthropic import AsyncAnthropic, DefaultAsyncHttpxClient

from perdure.home import Home
from perdure.models import credentials
from perdure.models.base import ModelError
from perdure.models.credentials import Credentials
from perdure.models.troubles import SET_A_KEY
from perdure.settings import Settings

ANTHROPIC = "https://api.anthropic.com"
CONNECT_SECONDS = 10


class Endpoint:
    """Each open call has a client to itself: a shared pool scans all of its connections for every request."""

    def __init__(self, settings: Settings) -> None:
        self._home = Home(settings)
        self._timeout = httpx2.Timeout(settings.model_idle_seconds, connect=CONNECT_SECONDS)
        self._tls = httpx2.create_ssl_context()
        self.slots = asyncio.Semaphore(settings.model_concurrency)
        self._idle: list[tuple[Credentials, AsyncAnthropic]] = []
        self._closed = False

    def credentials(self) -> Credentials:
        """Read afresh, so that a key that was handed over counts from the next call."""
        pair = credentials.current(self._home, "ANTHROPIC")
        if pair is None:
            raise ModelError("credentials", f"There is no key for the model. {SET_A_KEY}")
        if not (pair.key.isascii() and pair.key.isprintable()):
            raise ModelError("credentials", f"The key holds characters that no key has. {SET_A_KEY}")
        return pair

    @asynccontextmanager
    async def client(self, pair: Credentials) -> AsyncIterator[AsyncAnthropic]:
        while self._idle and self._idle[-1][0] != pair:
            await self._idle.pop()[1].close()
        client = self._idle.pop()[1] if self._idle else self._connect(pair)
        try:
            yield client
        finally:
            self._idle.append((pair, client))
            if self._closed:
                await self.aclose()

    async def aclose(self) -> None:
        self._closed = True
        while self._idle:
            await self._idle.pop()[1].close()

    def _connect(self, pair: Credentials) -> AsyncAnthropic:
        return AsyncAnthropic(
            api_key=pair.key,
            base_url=_address(pair),  # Always given, or the SDK would take this process's own for the key.
            max_retries=0,
            timeout=self._timeout,
            open_telemetry=False,
            http_client=DefaultAsyncHttpxClient(verify=self._tls, follow_redirects=False),
        )


def _address(pair: Credentials) -> httpx2.URL:
    try:
        url = httpx2.URL(pair.base_url or ANTHROPIC)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) <= 65535:
            return url
    except httpx2.InvalidURL:
        pass
    raise ModelError("rejected", "ANTHROPIC_BASE_URL is not an http:// or https:// address. Correct it and resume.")

"""The way to a server of models: its key, its connections, and the limit on open calls."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import httpx2

from perdure.home import Home
from perdure.models import credentials
from perdure.models.base import ModelError
from perdure.models.credentials import NO_KEY, Credentials, Provider
from perdure.models.troubles import Remedies
from perdure.schema.models import EndpointSpec
from perdure.settings import Settings

CONNECT_SECONDS = 10

_tls = cache(httpx2.create_ssl_context)


class Endpoint:
    """Each open call has a client to itself: a shared pool scans all of its connections for every request.

    With a `spec` it is one from the config. Without, it is the one that the provider's variables name.
    """

    provider: Provider
    default_url: str
    sdk: Any
    """The SDKs are made by one generator, and agree on the names of their errors."""

    def __init__(self, settings: Settings, name: str = "", spec: EndpointSpec | None = None) -> None:
        self.name, self.spec = name, spec
        self.slots = asyncio.Semaphore(settings.model_concurrency)
        self._home = Home(settings)
        self._timeout = httpx2.Timeout(settings.model_idle_seconds, connect=CONNECT_SECONDS)
        self._tls = _tls()
        self._idle: list[tuple[Credentials, Any]] = []
        self._closed = False

    @property
    def remedies(self) -> Remedies:
        if self.spec:
            table = f"endpoints.{self.name}"
            return Remedies(f"Correct {table}.key in config.toml, restart, and resume the job.", f"{table}.url")
        return Remedies(f"Export a valid {self.provider}_API_KEY and resume the job.", f"{self.provider}_BASE_URL")

    def credentials(self) -> Credentials:
        """Read afresh, so that a key that was handed over counts from the next call."""
        pair = credentials.current(self._home, self.provider) if self.spec is None else _configured(self.spec)
        if pair is None:
            raise ModelError("credentials", f"There is no key for the model. {self.remedies.key}")
        if not (pair.key.isascii() and pair.key.isprintable()):
            raise ModelError("credentials", f"The key holds characters that no key has. {self.remedies.key}")
        return pair

    @asynccontextmanager
    async def client(self, pair: Credentials) -> AsyncIterator[Any]:
        while self._idle and self._idle[-1][0] != pair:
            await self._idle.pop()[1].close()
        client = self._idle.pop()[1] if self._idle else self._open(pair)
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

    def connect(self, pair: Credentials, **common: Any) -> Any:
        """The SDK's client."""
        raise NotImplementedError

    def address(self, pair: Credentials) -> httpx2.URL:
        """Always given to the SDK, which would otherwise take this process's own for the key."""
        try:
            url = httpx2.URL(pair.base_url or self.default_url)
            if url.scheme in ("http", "https") and url.host and (url.port or 0) <= 65535:
                return url
        except httpx2.InvalidURL:
            pass
        raise ModelError(
            "rejected", f"{self.remedies.address} is not an http:// or https:// address. Correct it and resume."
        )

    def _open(self, pair: Credentials) -> Any:
        http = self.sdk.DefaultAsyncHttpxClient(verify=self._tls, follow_redirects=False)
        client = self.connect(pair, max_retries=0, timeout=self._timeout, http_client=http)
        if self.spec:  # The environment's extra headers are meant for the provider's own endpoint, and may hold keys.
            client._custom_headers = {}
        return client


def _configured(spec: EndpointSpec) -> Credentials:
    return Credentials((spec.key and spec.key.get_secret_value().strip()) or NO_KEY, spec.url)

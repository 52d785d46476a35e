"""One streamed call to a served model. What differs between providers is left to subclasses."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx2

from perdure.models.abilities import Abilities, Lookup
from perdure.models.base import ModelError, Reply, Request
from perdure.models.credentials import Credentials
from perdure.models.endpoint import Endpoint
from perdure.models.prices import priced
from perdure.models.replies import interpret
from perdure.models.stream import MAX_CHARS, Stream
from perdure.models.troubles import quoted, refused
from perdure.schema.usage import Usage
from perdure.settings import Settings

GARBLED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What events of the wrong shape raise as they are read."""


class Remote:
    api: str
    """Its name, for a person."""
    stream: type[Stream]

    def __init__(self, name: str, endpoint: Endpoint, settings: Settings) -> None:
        self.name, self.endpoint, self._settings = name, endpoint, settings
        self._lookup = Lookup(self.guess(), self.describe)

    def guess(self) -> Abilities:
        raise NotImplementedError

    async def describe(self, pair: Credentials) -> Abilities:
        """What the server says of the model."""
        return self.guess()

    async def encode(self, request: Request, abilities: Abilities) -> bytes:
        raise NotImplementedError

    def path(self, client: Any) -> str:
        raise NotImplementedError

    async def window(self) -> int:
        """Asked several times a cycle, so it leaves it to `reply` to notice a new key."""
        if self._lookup.is_due:
            with suppress(ModelError):  # There is no key yet, which the next reply will report.
                await self._lookup.abilities(self.endpoint.credentials())
        return self._as_set(self._lookup.known).window

    async def reply(self, request: Request) -> Reply:
        endpoint, pair = self.endpoint, self.endpoint.credentials()
        abilities = self._as_set(await self._lookup.abilities(pair), request.max_tokens)
        stream, failure = self.stream(request.hear), None
        async with endpoint.slots, endpoint.client(pair) as client:
            body = await self.encode(request, abilities)
            try:
                await self.receive(client, body, stream)
            except (endpoint.sdk.APIStatusError, endpoint.sdk.APIConnectionError, httpx2.HTTPError, *GARBLED) as error:
                failure = self._explain(error, client.base_url, pair.key)
            except asyncio.CancelledError:
                if request.abandoned:
                    request.abandoned(self._cost(stream, body))
                raise
        usage = self._cost(stream, body)
        if stream.too_long:
            return Reply([], "malformed", usage, f"it is longer than {MAX_CHARS:,} characters")
        if stream.error:
            failure = refused(None, stream.error, {}, pair.key, endpoint.remedies)
        elif stream.finished:
            try:
                return interpret(stream.blocks(), stream.ending, usage, body)
            except GARBLED as error:
                failure = self._explain(error, client.base_url, pair.key)
        failure = failure or ModelError("transient", "The provider's stream ended before the reply was complete.")
        failure.usage = usage
        raise failure

    async def receive(self, client: Any, body: bytes, stream: Stream) -> None:
        """Past the SDK's typed layer, which would walk the whole conversation and build a model for each event."""
        response = await client.post(self.path(client), content=body, cast_to=httpx2.Response, stream=True)
        try:
            is_whole = "json" in response.headers.get("content-type", "").lower()
            await (_read_whole if is_whole else _read_events)(response, stream)
        finally:
            await response.aclose()

    def _as_set(self, known: Abilities, tighter: int | None = None) -> Abilities:
        """The operator's word goes before the server's."""
        spec = self.endpoint.spec
        window = (spec and spec.window) or self._settings.context_window or known.window
        most = (spec and spec.max_output_tokens) or known.max_tokens
        limit = min(self._settings.max_output_tokens, tighter or most, most, window // 4)
        sees = spec.images if spec and spec.images is not None else known.sees
        return replace(known, window=window, max_tokens=limit, sees=sees)

    def _cost(self, stream: Stream, body: bytes) -> Usage:
        prices, whole = self._settings.prices, f"{self.endpoint.name}:{self.name}"
        return priced(stream.usage(len(body)), whole if whole in prices else self.name, prices)

    def _explain(self, error: Any, url: httpx2.URL, key: str) -> ModelError:
        sdk, remedies = self.endpoint.sdk, self.endpoint.remedies
        host, cause = url.netloc.decode(), error.__cause__ or error
        if isinstance(error, sdk.APIStatusError):
            return refused(error.status_code, error.body, error.response.headers, key, remedies)
        if isinstance(error, httpx2.SSEError):
            return ModelError("rejected", f"{host} did not answer as a {self.api} does. Check {remedies.address}.")
        if isinstance(error, sdk.APITimeoutError | httpx2.ReadTimeout) and not isinstance(cause, httpx2.ConnectTimeout):
            seconds = self._settings.model_idle_seconds
            return ModelError("transient", f"{host} was silent for {seconds:g} s, the limit in model_idle_seconds.")
        lost = isinstance(error, sdk.APIConnectionError | httpx2.TransportError)
        what = f"The connection to {host} failed" if lost else "The reply was garbled"
        return ModelError("transient", f"{what}: {quoted(str(cause) or type(cause).__name__, key).rstrip('.')}.")


async def _read_events(response: httpx2.Response, stream: Stream) -> None:
    async for event in httpx2.EventSource(response, max_event_size=MAX_CHARS):
        stream.received += len(event.data)
        if event.data:
            stream.take(event.data)
        if stream.error or stream.too_long:
            break


async def _read_whole(response: httpx2.Response, stream: Stream) -> None:
    """Some servers ignore `stream`."""
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        stream.received += len(chunk)
        if stream.too_long:
            return
    try:
        body = json.loads(data)
        if body.get("error"):
            stream.error = body
        else:
            stream.take_whole(body)
    except GARBLED:
        raise httpx2.SSEError("the answer is neither events nor a reply") from None

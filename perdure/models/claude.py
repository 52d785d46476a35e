"""Claude, or any model behind a Messages-compatible endpoint."""

from typing import Any

import httpx2
from anthropic import APIConnectionError, APIStatusError, APITimeoutError, AsyncAnthropic

from perdure.models import wire
from perdure.models.abilities import Abilities, Lookup
from perdure.models.base import ModelError, Reply, Request
from perdure.models.endpoint import Endpoint
from perdure.models.prices import priced
from perdure.models.replies import interpret
from perdure.models.stream import MAX_CHARS, Stream
from perdure.models.troubles import quoted, refused
from perdure.settings import Settings

THINKING = {"type": "adaptive", "display": "summarized"}
"""By default thinking comes back empty, and with it all that the model says between its calls."""
GARBLED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What events of the wrong shape raise as they are read."""


class Claude:
    def __init__(self, name: str, endpoint: Endpoint, settings: Settings) -> None:
        self._name, self._endpoint, self._settings = name, endpoint, settings
        self._lookup = Lookup(name, endpoint)

    async def window(self) -> int:
        try:
            return self._settings.context_window or (await self._lookup.abilities(self._endpoint.credentials())).window
        except ModelError:  # There is no key yet, which the next reply will report.
            return self._lookup.known.window

    async def reply(self, request: Request) -> Reply:
        pair = self._endpoint.credentials()
        abilities = await self._lookup.abilities(pair)
        stream, failure = Stream(request.hear), None
        async with self._endpoint.slots, self._endpoint.client(pair) as client:
            body = await wire.encode(request, self._options(request, abilities), abilities.sees)
            try:
                await _receive(client, body, stream)
            except (APIStatusError, APIConnectionError, httpx2.HTTPError, *GARBLED) as error:
                failure = self._explain(error, client.base_url, pair.key)
        usage = priced(stream.usage(len(body)), self._name, self._settings.prices)
        if stream.too_long:
            return Reply([], "malformed", usage, f"it is longer than {MAX_CHARS:,} characters")
        if stream.error:
            failure = refused(None, stream.error, {}, pair.key)
        elif stream.finished:
            try:
                return interpret(stream.blocks(), stream.ending, usage, body)
            except GARBLED as error:
                failure = self._explain(error, client.base_url, pair.key)
        failure = failure or ModelError("transient", "The provider's stream ended before the reply was complete.")
        failure.usage = usage
        raise failure

    def _options(self, request: Request, abilities: Abilities) -> dict[str, Any]:
        window = self._settings.context_window or abilities.window
        limits = (self._settings.max_output_tokens, request.max_tokens, abilities.max_tokens, window // 4)
        options = {"model": self._name, "max_tokens": min(limit for limit in limits if limit)}
        return {**options, "thinking": THINKING} if abilities.adaptive else options

    def _explain(self, error: BaseException, url: httpx2.URL, key: str) -> ModelError:
        host, cause = url.netloc.decode(), error.__cause__ or error
        if isinstance(error, APIStatusError):
            return refused(error.status_code, error.body, error.response.headers, key)
        if isinstance(error, httpx2.SSEError):
            return ModelError("rejected", f"{host} did not answer as a Messages API does. Check ANTHROPIC_BASE_URL.")
        if isinstance(error, APITimeoutError) and not isinstance(cause, httpx2.ConnectTimeout):
            seconds = self._settings.model_idle_seconds
            return ModelError("transient", f"{host} was silent for {seconds:g} s, the limit in model_idle_seconds.")
        what = f"The connection to {host} failed" if isinstance(error, APIConnectionError) else "The reply was garbled"
        return ModelError("transient", f"{what}: {quoted(str(cause) or type(cause).__name__, key).rstrip('.')}.")


async def _receive(client: AsyncAnthropic, body: bytes, stream: Stream) -> None:
    """Past the SDK's typed layer, which would walk the whole conversation and build a model for each event."""
    response = await client.post("/v1/messages", content=body, cast_to=httpx2.Response, stream=True)
    try:
        async for event in httpx2.EventSource(response, max_event_size=MAX_CHARS):
            if event.data:
                stream.feed(event.data)
            if stream.error or stream.too_long:
                break
    finally:
        await response.aclose()

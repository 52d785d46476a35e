"""What a model can do: what the Models API says, or else what its name suggests."""

import asyncio
import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from anthropic import AnthropicError

from perdure.models.base import ModelError
from perdure.models.credentials import Credentials
from perdure.models.endpoint import Endpoint

WINDOW = 200_000
MAX_TOKENS = 64_000
FIRST_ADAPTIVE = (4, 6)
LOOKUP_SECONDS = 5
RETRY_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Abilities:
    window: int
    max_tokens: int
    adaptive: bool
    sees: bool


def assumed(name: str) -> Abilities:
    version = re.search(r"claude-[a-z]+-(\d{1,2})(?:[-.](\d{1,2}))?(?!\d)", name)
    adaptive = version is not None and (int(version[1]), int(version[2] or 0)) >= FIRST_ADAPTIVE
    return Abilities(WINDOW, MAX_TOKENS, adaptive, sees="claude" in name)


class Lookup:
    """Only the first lookup with a key is waited for. One that fails is tried again now and then, on the side."""

    def __init__(self, name: str, endpoint: Endpoint) -> None:
        self._name, self._endpoint = name, endpoint
        self.known = assumed(name)
        self._pair: Credentials | None = None
        self._first: asyncio.Task[None]
        self._retry: asyncio.Task[None]
        self._retry_at = math.inf

    async def abilities(self, pair: Credentials) -> Abilities:
        if pair != self._pair:
            self._pair, self.known = pair, assumed(self._name)
            self._first = asyncio.create_task(self._ask(pair))
        elif time.monotonic() > self._retry_at:
            self._retry_at = math.inf
            self._retry = asyncio.create_task(self._ask(pair))
        if not self._first.done():
            await asyncio.shield(self._first)
        return self.known

    async def _ask(self, pair: Credentials) -> None:
        with suppress(AnthropicError, ModelError, TimeoutError, ValueError):
            async with asyncio.timeout(LOOKUP_SECONDS), self._endpoint.client(pair) as client:
                card = await client.get(f"/v1/models/{quote(self._name, safe='')}", cast_to=object)
            if pair == self._pair:
                self.known = _read(card, self.known)
            return
        self._retry_at = time.monotonic() + RETRY_SECONDS


def _read(card: Any, default: Abilities) -> Abilities:
    def field(path: str, default: Any) -> Any:
        value = card
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value if type(value) is type(default) else default

    return Abilities(
        window=field("max_input_tokens", 0) or default.window,
        max_tokens=field("max_tokens", 0) or default.max_tokens,
        adaptive=field("capabilities.thinking.types.adaptive.supported", default.adaptive),
        sees=field("capabilities.image_input.supported", default.sees),
    )

"""What a model can do: what its server says, or else what its name suggests."""

import asyncio
import math
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from perdure.models.credentials import Credentials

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
    """Of a model behind a Messages API."""
    version = re.search(r"claude-[a-z]+-(\d{1,2})(?:[-.](\d{1,2}))?(?!\d)", name)
    adaptive = version is not None and (int(version[1]), int(version[2] or 0)) >= FIRST_ADAPTIVE
    return Abilities(WINDOW, MAX_TOKENS, adaptive, sees="claude" in name)


class Lookup:
    """Only the first lookup with a key is waited for. One that fails is tried again now and then, on the side."""

    def __init__(self, guess: Abilities, describe: Callable[[Credentials], Awaitable[Abilities]]) -> None:
        self.known = self._guess = guess
        self._describe = describe
        self._pair: Credentials | None = None
        self._first: asyncio.Task[None]
        self._retry: asyncio.Task[None]
        self._retry_at = math.inf

    @property
    def is_due(self) -> bool:
        return self._pair is None or not self._first.done() or time.monotonic() > self._retry_at

    async def abilities(self, pair: Credentials) -> Abilities:
        if pair != self._pair:
            self._pair, self.known = pair, self._guess
            self._first = asyncio.create_task(self._ask(pair))
        elif time.monotonic() > self._retry_at:
            self._retry_at = math.inf
            self._retry = asyncio.create_task(self._ask(pair))
        if not self._first.done():
            await asyncio.shield(self._first)
        return self.known

    async def _ask(self, pair: Credentials) -> None:
        with suppress(Exception):  # Whatever is wrong, the call that follows will say.
            async with asyncio.timeout(LOOKUP_SECONDS):
                described = await self._describe(pair)
            if pair == self._pair:
                self.known = described
            return
        self._retry_at = time.monotonic() + RETRY_SECONDS


def field(card: Any, path: str, default: Any) -> Any:
    """A value from a server's description of a model, if it is there and of the default's type."""
    for key in path.split("."):
        card = card.get(key) if isinstance(card, dict) else None
    return card if type(card) is type(default) else default

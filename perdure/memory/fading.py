"""The slow clock's decay. Nothing that a correction has outdated is allowed to last."""

import asyncio
from collections.abc import Iterable
from functools import lru_cache

from perdure.memory.words import words
from perdure.runtime import Runtime
from perdure.schema.memory import Memory, is_agents_own
from perdure.store import memory_episodes

CORRECTIONS = 100
"""How many of the latest are held against what would last."""


async def decay(runtime: Runtime, agent: str) -> None:
    database = runtime.database
    known = await memory_episodes.knowledge(database, agent, CORRECTIONS)
    if corrected := [memory for memory in known if memory.superseded]:
        lasting = await memory_episodes.lasting(database, agent)
        await memory_episodes.demote(database, agent, await asyncio.to_thread(_outdated, lasting, corrected))
    await memory_episodes.decay(database, agent)


def _outdated(lasting: list[Memory], corrected: list[Memory]) -> list[str]:
    return [memory.id for memory in lasting if is_agents_own(memory.source) and is_outdated(memory.text, corrected)]


def is_outdated(text: str, known: Iterable[Memory]) -> bool:
    """Whether it repeats all the words that a correction took out, on the same subject, and none that it put in."""
    said = _words(text)
    for memory in known:
        right = _words(memory.text)
        for wrong in (_words(version.text) for version in memory.superseded):
            if said == wrong != right:
                return True
            on_the_subject = any(len(word) > 3 for word in said & wrong & right)
            if set() < wrong - right <= said and on_the_subject and not said & (right - wrong):
                return True
    return False


@lru_cache(maxsize=512)
def _words(text: str) -> frozenset[str]:
    return frozenset(words(text))

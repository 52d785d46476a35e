"""An agent's medium and slow clocks. They count its jobs' cycles, so an idle agent's stand still."""

import logging
from collections.abc import Awaitable, Callable

from perdure.errors import Unavailable
from perdure.learning.mining import mine
from perdure.memory.condensing import condense
from perdure.memory.fading import decay
from perdure.runtime import Runtime
from perdure.store import inbox

WATCH_EVERY = 50
"""Cycles of its own that a job runs between the watchdog's looks, however many others turn the clock."""

Duty = Callable[[Runtime, str], Awaitable[None]]

log = logging.getLogger(__name__)


async def watch(runtime: Runtime, agent: str) -> None:
    await inbox.call_watchdog(runtime.database, agent, WATCH_EVERY)


MEDIUM: list[Duty] = [mine, condense]
SLOW: list[Duty] = [watch, decay]


async def tick(runtime: Runtime, agent: str, *, slow: bool) -> None:
    """Each duty is safe to repeat, and one that fails costs the others nothing."""
    for duty in MEDIUM + SLOW if slow else MEDIUM:
        try:
            await duty(runtime, agent)
        except Unavailable:
            raise
        except Exception:
            log.exception("%s failed for agent %s", duty.__name__, agent)

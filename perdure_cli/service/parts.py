"""`perdure worker` and `perdure api`: one part of the service, as a process of its own."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable, Coroutine
from typing import Any

import uvloop

from perdure.errors import Unavailable
from perdure.home import Home
from perdure.settings import Settings
from perdure_cli import startup

Serve = Callable[[Settings, asyncio.Event], Coroutine[Any, Any, None]]


def run_part(serve: Serve, settings: Settings) -> None:
    startup.settle()
    uvloop.run(_run(serve, settings))


def with_addresses(settings: Settings) -> Settings:
    """Fill in the servers that the settings do not name from those that `perdure up` has published."""
    if settings.database_url and settings.temporal_address:
        return settings
    published = Home(settings).addresses()
    if not published:
        raise Unavailable(
            f"No service is running on {settings.home}. Start one with `perdure up`, "
            "or set both PERDURE_DATABASE_URL and PERDURE_TEMPORAL_ADDRESS."
        )
    found: dict[str, str | None] = {"database_url": settings.database_url or published.database_url}
    if not settings.temporal_address:
        found |= {"temporal_address": published.temporal_address, "temporal_ui_url": published.temporal_ui_url}
    return settings.model_copy(update=found)


def stop_on_signals() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Honour nohup.
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def follow_supervisor() -> threading.Event:
    """Exit when `perdure up` does, however it ends. The event is set once it has published its addresses."""
    published = threading.Event()

    def follow() -> None:
        while os.read(0, 1):
            published.set()
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
    return published


async def _run(serve: Serve, given: Settings) -> None:
    settings, stop = with_addresses(given), stop_on_signals()
    serving = asyncio.create_task(serve(settings, stop))
    while not (await asyncio.wait([serving], timeout=2))[0]:
        # The old port may now be another home's Temporal, whose jobs this process must not take.
        published = None if given.temporal_address else Home(given).addresses()
        if published and published.temporal_address != settings.temporal_address:
            stop.set()
            await serving
            raise Unavailable(f"Temporal has moved to {published.temporal_address}. Start this process again.")
    await serving

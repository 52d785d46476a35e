"""Serving the API until told to stop."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager

import uvicorn

from activities.dispatch import Dispatcher
from api.app import create_app
from api.service import Service
from perdure.errors import Conflict
from perdure.narration import DELTAS
from perdure.settings import Settings
from perdure.store import Database, migrate
from perdure.telemetry import logs, tracing
from workflows.connection import connect, prepare

PATIENCE = 4
"""Seconds after which a silent Postgres is answered for with a 503."""


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Whoever started us decides when we stop.


async def serve_api(settings: Settings, stop: asyncio.Event) -> None:
    assert settings.database_url is not None
    logs.start(settings)
    await migrate(settings.database_url)
    async with AsyncExitStack() as stack:
        stack.enter_context(tracing.exporting("api"))
        database = await Database.open(
            settings.database_url, connections=settings.database_connections, patience=PATIENCE
        )
        stack.push_async_callback(database.close)
        client = await connect(settings)
        service = Service(settings, database, Dispatcher(client, await prepare(client, settings)), stop)
        await service.extensions.catch_up()
        config = uvicorn.Config(
            create_app(service), log_config=None, access_log=False, timeout_keep_alive=75, timeout_graceful_shutdown=3
        )
        server, listener = _Server(config), stack.enter_context(_listen(settings))
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(server.serve([listener]))
            listening = tasks.create_task(service.changes.listen({DELTAS: service.feeds.hear_delta}))
            following = tasks.create_task(service.extensions.follow())
            await stop.wait()
            server.should_exit = True
            service.changes.tell_all()
            listening.cancel()
            following.cancel()


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.bind else socket.AF_INET
    try:
        return socket.create_server((settings.bind, settings.port), family=family)
    except OSError as error:
        raise Conflict(
            f"cannot listen on {settings.bind}:{settings.port}: {error.strerror}; set PERDURE_PORT"
        ) from None

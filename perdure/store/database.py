"""The connection pool, which turns every kind of outage into `Unavailable`."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from string import Template
from typing import Any, Protocol

import asyncpg

from perdure.errors import Invalid, Unavailable

Row = asyncpg.Record
TODAY = "(now() AT TIME ZONE 'UTC')::date"
"""Daily budgets turn at midnight UTC."""

_OUTAGES = (
    OSError,
    TimeoutError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.PostgresSystemError,
    asyncpg.InvalidTransactionStateError,
    asyncpg.TransactionRollbackError,
    asyncpg.InternalClientError,
    asyncpg.InterfaceError,
)
_SESSION = {
    "application_name": "perdure",
    # A frozen process must not keep its locks.
    "idle_in_transaction_session_timeout": "5s",
    "jit": "off",
}


class Session(Protocol):
    """A `Database`, or one of its transactions."""

    async def fetch(self, query: str, /, *arguments: Any) -> list[Row]: ...
    async def fetchrow(self, query: str, /, *arguments: Any) -> Row | None: ...
    async def fetchval(self, query: str, /, *arguments: Any) -> Any: ...
    async def execute(self, query: str, /, *arguments: Any) -> str: ...


class Database:
    def __init__(self, url: str, pool: "asyncpg.Pool[Row]", patience: float | None) -> None:
        self.url = url
        self._pool = pool
        self._patience = patience

    @classmethod
    async def open(cls, url: str, *, connections: int = 4, patience: float | None = 30) -> "Database":
        """`patience` is how many seconds any one statement or transaction may take."""
        with outages():
            pool = await asyncpg.create_pool(
                url, min_size=1, max_size=connections, timeout=5, reset=_keep, server_settings=_SESSION
            )
        return cls(url, pool, patience)

    @classmethod
    @asynccontextmanager
    async def opened(cls, url: str, *, patience: float | None = None) -> AsyncIterator["Database"]:
        """One connection, for one errand."""
        database = await cls.open(url, connections=1, patience=patience)
        try:
            yield database
        finally:
            await database.close()

    async def close(self) -> None:
        self._pool.terminate()

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator["asyncpg.pool.PoolConnectionProxy[Row]"]:
        with outages():
            async with asyncio.timeout(self._patience):
                connection = await self._pool.acquire()
                try:
                    yield connection
                except asyncio.CancelledError:
                    # A polite release would wait for a server that may be frozen.
                    with suppress(asyncpg.InterfaceError):
                        connection.terminate()
                    raise
                finally:
                    await self._pool.release(connection)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Session]:
        async with self._connection() as connection:
            await connection.execute("BEGIN")
            try:
                yield connection
            except Exception:
                with suppress(*_OUTAGES):
                    await connection.execute("ROLLBACK")
                raise
            await connection.execute("COMMIT")

    async def fetch(self, query: str, /, *arguments: Any) -> list[Row]:
        async with self._connection() as connection:
            return await connection.fetch(query, *arguments)

    async def fetchrow(self, query: str, /, *arguments: Any) -> Row | None:
        async with self._connection() as connection:
            return await connection.fetchrow(query, *arguments)

    async def fetchval(self, query: str, /, *arguments: Any) -> Any:
        async with self._connection() as connection:
            return await connection.fetchval(query, *arguments)

    async def execute(self, query: str, /, *arguments: Any) -> str:
        async with self._connection() as connection:
            return await connection.execute(query, *arguments)


async def _keep(connection: object) -> None:
    """No session state is ever set, so the pool's reset would be a wasted round trip."""


@contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except asyncpg.DiskFullError:
        raise Unavailable("Postgres's disk is full. Nothing is lost: free some space and work goes on.") from None
    except (asyncpg.InvalidAuthorizationSpecificationError, asyncpg.InvalidCatalogNameError) as error:
        raise Unavailable(f"Postgres refused the connection: {error}") from None
    except asyncpg.ClientConfigurationError as error:
        raise Invalid(str(error), "database_url") from None
    except _OUTAGES as error:
        if isinstance(error, asyncpg.InterfaceError) and isinstance(error, ValueError):
            raise  # A bad argument is our mistake, not an outage.
        raise Unavailable(f"Postgres is not answering: {str(error) or type(error).__name__}") from error


def numbered(sql: str, names: Iterable[str]) -> str:
    """Lets a long statement name its parameters: each `$name` becomes the `$N` of its place in `names`."""
    return Template(sql).safe_substitute({name: f"${number}" for number, name in enumerate(names, 1)})

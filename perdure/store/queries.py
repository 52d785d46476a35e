"""Answering a person's own SQL. Postgres itself holds it in: it runs on a login that has the views and nothing else.

A role that is only switched to would not do, since a query can switch back.
"""

import asyncio
import hashlib
import json
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeAlias

import asyncpg

from perdure.errors import Conflict, Invalid, Throttled
from perdure.schema.queries import Answer, Query
from perdure.store.database import Row, outages
from perdure.store.locks import Lock

Connection: TypeAlias = "asyncpg.Connection[Row]"

MOST_CHARACTERS = 16_000_000
AT_ONCE = 4
SETTING = "PERDURE_QUERY_DATABASE_URL"

_VIEWS = r"""
    SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
    WHERE relkind = 'v' AND relname LIKE 'v\_%' AND relnamespace = quote_ident(current_schema())::regnamespace
"""
_POWERS = """
    SELECT coalesce(
        CASE WHEN rolsuper OR rolcreaterole OR rolreplication OR starts_with(rolname, 'pg_')
                  OR has_function_privilege(role.oid, 'pg_read_file(text)', 'EXECUTE')
             THEN format('has the powers of %s', rolname) END,
        (SELECT format('has rights on the table %s', relname) FROM pg_class
         WHERE relnamespace = $1::text::regnamespace AND relkind = 'r'
           AND has_any_column_privilege(role.oid, pg_class.oid, 'SELECT, INSERT, UPDATE') LIMIT 1)
    ) AS power
    FROM pg_roles role WHERE pg_has_role(role.oid, 'MEMBER') ORDER BY power LIMIT 1
"""
# Any role may write to the log and take the locks that jobs wait on. That is taken away where it costs nobody else.
_NUISANCES = """
    SELECT string_agg(oid::regprocedure::text, ', ') FROM pg_proc
    WHERE proname ~ '^pg_(logical_emit_message|(try_)?advisory_)' AND has_function_privilege($1, oid, 'EXECUTE')
      AND NOT EXISTS (SELECT FROM pg_roles WHERE rolcanlogin AND NOT rolsuper AND rolname !~ '^perdure_query_')
"""
# One statement, since the time limit begins again with each. It is the server that stops at the size limit.
_AS_JSON = """
    SELECT CASE WHEN sum(length(cells)) OVER (ROWS UNBOUNDED PRECEDING) <= {characters} THEN cells END FROM (
        SELECT (SELECT coalesce(json_agg(value), '[]') FROM json_each(to_json("the answer".*)))::text AS cells
        FROM (\n{sql}\n) "the answer" LIMIT {rows}
    ) encoded
"""


async def answer(url: str, reader_url: str | None, query: Query) -> Answer:
    sql = query.sql.removeprefix("\ufeff").strip().rstrip("; \t\r\n")
    with outages():
        async with asyncio.timeout(query.seconds + 15), _reader(url, reader_url, query.seconds) as reader:
            try:
                await reader.execute("BEGIN READ ONLY")  # It is never committed.
                columns = [column.name for column in (await reader.prepare(sql)).get_attributes()]
                if not columns:
                    raise Invalid("give one SELECT; nothing can be changed from here", "sql")
                found = await reader.fetch(_AS_JSON.format(sql=sql, rows=query.limit + 1, characters=MOST_CHARACTERS))
            except asyncpg.QueryCanceledError:
                raise Invalid(f"it ran for more than {query.seconds:g} s, and was stopped", "sql") from None
            except asyncpg.InsufficientPrivilegeError as error:
                raise Invalid(f"{error.args[0]}; only the views named v_… can be read", "sql") from None
            except (asyncpg.PostgresConnectionError, asyncpg.OperatorInterventionError):
                raise
            except (asyncpg.PostgresError, asyncpg.InterfaceError) as error:
                raise Invalid(str(error), "sql") from None
    try:
        rows = [json.loads(row[0]) for row in found[: query.limit] if row[0] is not None]
        return Answer(columns=columns, rows=rows, truncated=len(rows) < len(found))
    except (ValueError, TypeError, RecursionError):
        raise Invalid("its rows cannot be given as JSON; cast what is deep or huge to text", "sql") from None


@asynccontextmanager
async def _reader(url: str, reader_url: str | None, seconds: float) -> AsyncIterator[Connection]:
    owner = await asyncpg.connect(url, timeout=5)
    try:
        schema, database = await owner.fetchval("SELECT (quote_ident(current_schema()), current_database())")
        limits = {"statement_timeout": f"{seconds * 1000:.0f}", "search_path": schema, "timezone": "UTC", "jit": "off"}
        role, password = (None, None) if reader_url else await _fresh_login(owner, schema, database)
        try:
            reader = await asyncpg.connect(
                reader_url or url,
                user=role,
                password=password,
                database=database,
                timeout=5,
                server_settings=limits | {"application_name": "perdure query"},
            )
        except asyncpg.TooManyConnectionsError:
            raise Throttled("too many queries are running; try again") from None
        except asyncpg.InvalidAuthorizationSpecificationError as error:
            raise Conflict(
                f"Postgres refused the login for queries: {error}. See {SETTING} in docs/queries.md"
            ) from None
    finally:
        owner.terminate()
    try:
        if power := await reader.fetchval(_POWERS, schema):
            raise Conflict(f"no query is run, since the login for queries {power}. See {SETTING} in docs/queries.md")
        yield reader
    finally:
        reader.terminate()


async def _fresh_login(owner: Connection, schema: str, database: str) -> tuple[str, str]:
    """Made good each time, so a restore or a new view needs nothing. The lock lasts until `owner` is closed."""
    role = f"perdure_query_{hashlib.sha256(f'{database} {schema}'.encode()).hexdigest()[:12]}"
    password = secrets.token_hex(24)
    await owner.execute("SELECT pg_advisory_lock($1, 0)", Lock.QUERY_LOGIN)
    try:
        async with owner.transaction():
            if not await owner.fetchval("SELECT to_regrole($1)", role):
                await owner.execute(f"CREATE ROLE {role}")
            until = await owner.fetchval("SELECT (clock_timestamp() + interval '1 minute')::text")
            await owner.execute(
                f"ALTER ROLE {role} LOGIN CONNECTION LIMIT {AT_ONCE} PASSWORD '{password}' VALID UNTIL '{until}';"
                f"GRANT USAGE ON SCHEMA {schema} TO {role}; GRANT SELECT ON {await owner.fetchval(_VIEWS)} TO {role}"
            )
            if nuisances := await owner.fetchval(_NUISANCES, role):
                await owner.execute(f"REVOKE EXECUTE ON FUNCTION {nuisances} FROM PUBLIC")
            if await owner.fetchval("SELECT has_parameter_privilege('temp_file_limit', 'SET')"):
                await owner.execute(f"ALTER ROLE {role} SET temp_file_limit = '1GB'")
    except asyncpg.InsufficientPrivilegeError:
        raise Conflict(
            "queries run on a login of their own, and Perdure's database user may not make one. "
            f"Make it yourself and set {SETTING}: see docs/queries.md"
        ) from None
    return role, password

"""What the service's metrics and traces read and keep."""

from perdure.store.database import TODAY, Row, Session

_SPENT_TODAY = f"FROM spend WHERE day = {TODAY} GROUP BY agent"
_MEASURES = {
    "jobs": """
        SELECT CASE WHEN stranded THEN 'waiting' ELSE status END AS status,
            CASE WHEN stranded THEN 'no_worker' ELSE coalesce(reason, '') END AS reason, count(*) AS value
        FROM (
            SELECT status, reason, status IN ('queued', 'running') AND host NOT IN (SELECT host FROM live_workers)
            FROM jobs WHERE ended_at IS NULL
        ) unfinished (status, reason, stranded)
        GROUP BY 1, 2
    """,
    "jobs_ended_last_hour": """
        SELECT status, coalesce(pulse ->> 'outcome', '') AS outcome, count(*) AS value
        FROM jobs WHERE ended_at > now() - interval '1 hour' GROUP BY 1, 2
    """,
    "jobs_owed_a_worker": "SELECT count(*) AS value FROM jobs WHERE owed_at IS NOT NULL AND ended_at IS NULL",
    "workers": """
        SELECT host, count(live_workers.id) AS value FROM workers LEFT JOIN live_workers USING (id, host) GROUP BY host
    """,
    "approvals_pending": "SELECT count(*) AS value FROM approvals WHERE ruling IS NULL",
    "spend_today_dollars": f"SELECT agent, sum(usd) AS value {_SPENT_TODAY} ORDER BY value DESC LIMIT 100",
    "spend_dollars": "SELECT coalesce(sum(usd), 0) AS value FROM spend",
    "tokens": "SELECT coalesce(sum(tokens), 0) AS value FROM spend",
    "tool_calls": "SELECT verdict, sum(calls) AS value FROM track_records GROUP BY verdict",
    "database_bytes": "SELECT pg_database_size(current_database()) AS value",
}


async def measure(session: Session, name: str) -> list[Row]:
    """Rows of labels and a `value`."""
    return await session.fetch(_MEASURES[name])


async def keep_trace(session: Session, job: str, parent: str) -> None:
    await session.execute("INSERT INTO traces VALUES ($1, $2) ON CONFLICT DO NOTHING", job, parent)


async def trace_of(session: Session, job: str) -> str | None:
    parent: str | None = await session.fetchval("SELECT parent FROM traces WHERE job = $1", job)
    return parent

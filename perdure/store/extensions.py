"""How many reloads of the extensions have been asked for, and what each worker made of its latest."""

import json

from pydantic_core import to_json

from perdure.schema.extensions import ExtensionReport, ProcessExtensions
from perdure.store.database import Session

CHANNEL = "perdure_extensions"


async def generation(session: Session) -> int:
    count: int = await session.fetchval("SELECT generation FROM extension_reloads")
    return count


async def ask_reload(session: Session) -> None:
    await session.execute(
        "UPDATE extension_reloads SET generation = generation + 1 RETURNING pg_notify($1, '')", CHANNEL
    )


async def report(session: Session, worker: str, loaded: int, reports: list[ExtensionReport]) -> None:
    await session.execute(
        """
        WITH gone AS (
            DELETE FROM extension_reports
            WHERE at < now() - interval '1 day' AND worker <> $1 AND worker NOT IN (SELECT id FROM workers)
        )
        INSERT INTO extension_reports (worker, generation, extensions) VALUES ($1, $2, $3)
        ON CONFLICT (worker) DO UPDATE SET generation = $2, extensions = $3, at = now()
        """,
        *(worker, loaded, to_json(reports).decode()),
    )


async def of_workers(session: Session) -> list[ProcessExtensions]:
    rows = await session.fetch(
        """
        SELECT worker, report.generation = asked.generation AS current, extensions
        FROM live_workers JOIN extension_reports report ON worker = id, extension_reloads asked ORDER BY started_at
        """
    )
    return [
        ProcessExtensions(process=name, current=current, extensions=json.loads(each)) for name, current, each in rows
    ]

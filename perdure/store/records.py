"""What each agent's regulator carries from job to job: a case for each, of which the latest are kept."""

import json
from dataclasses import dataclass
from typing import Any, Protocol

from perdure.schema.worlds import CASES
from perdure.store.database import Database, Session


class Records(Protocol):
    async def load(self, agent: str, regulator: str) -> list[dict[str, Any]]:
        """Oldest first."""

    async def save(self, agent: str, regulator: str, job: str, case: dict[str, Any]) -> None: ...


@dataclass(frozen=True)
class StoredRecords:
    database: Database

    async def load(self, agent: str, regulator: str) -> list[dict[str, Any]]:
        query = "SELECT body FROM cases WHERE agent = $1 AND regulator = $2 ORDER BY closed_at"
        return [json.loads(row["body"]) for row in await self.database.fetch(query, agent, regulator)]

    async def save(self, agent: str, regulator: str, job: str, case: dict[str, Any]) -> None:
        await self.database.execute(
            """
            WITH pruned AS (
                DELETE FROM cases WHERE agent = $1 AND regulator = $2 AND job IN (
                    SELECT job FROM cases WHERE agent = $1 AND regulator = $2 AND job <> $3
                    ORDER BY closed_at DESC OFFSET $5
                )
            )
            INSERT INTO cases (agent, regulator, job, body) VALUES ($1, $2, $3, $4)
            ON CONFLICT (agent, regulator, job) DO UPDATE SET body = excluded.body, closed_at = now()
            """,
            *(agent, regulator, job, json.dumps(case), CASES - 1),
        )


async def replace(transaction: Session, agent: str, regulator: str, cases: list[dict[str, Any]]) -> None:
    await transaction.execute("DELETE FROM cases WHERE agent = $1 AND regulator = $2", agent, regulator)
    await transaction.execute(
        """
        INSERT INTO cases SELECT $1, $2, 'given ' || n, body, now() - interval '1 ms' * (cardinality($3::text[]) - n)
        FROM unnest($3::text[]) WITH ORDINALITY AS given (body, n)
        """,
        *(agent, regulator, [json.dumps(case) for case in cases]),
    )

"""Evolutions, with each generation as it is finished."""

import json

from perdure.errors import NotFound
from perdure.schema.agents import AgentSpec
from perdure.schema.base import Page
from perdure.schema.evolution import Ending, Evolution, EvolutionSpec, Generation
from perdure.store.database import Row, Session
from perdure.store.paging import page

_VIEW = """
    SELECT *, ARRAY(SELECT body FROM generations WHERE evolution = id ORDER BY number) AS generations FROM evolutions
"""


def _evolution(row: Row) -> Evolution:
    stored = {"spec": json.loads(row["spec"]), "generations": [json.loads(body) for body in row["generations"]]}
    return Evolution.model_validate(dict(row) | stored | json.loads(row["verdict"] or "{}"))


async def create(session: Session, evolution: str, spec: EvolutionSpec, origin: AgentSpec, by: str) -> None:
    query = "INSERT INTO evolutions (id, spec, origin, by) VALUES ($1, $2, $3, $4)"
    await session.execute(query, evolution, spec.model_dump_json(), origin.model_dump_json(), by)


async def get(session: Session, evolution: str) -> tuple[Evolution, AgentSpec]:
    """With the agent as it was at the start."""
    row = await session.fetchrow(f"{_VIEW} WHERE id = $1", evolution)
    if row is None:
        raise NotFound(f"there is no evolution {evolution}")
    return _evolution(row), AgentSpec.model_validate_json(row["origin"])


async def search(session: Session, limit: int, cursor: str | None) -> Page[Evolution]:
    rows = await session.fetch(f"{_VIEW} WHERE id > $1 ORDER BY id LIMIT $2", cursor or "", limit + 1)
    return page(rows, limit, "id", _evolution)


async def unfinished(session: Session) -> list[str]:
    return [row["id"] for row in await session.fetch("SELECT id FROM evolutions WHERE ended_at IS NULL")]


async def is_going(session: Session, evolution: str) -> bool:
    return bool(await session.fetchval("SELECT ended_at IS NULL FROM evolutions WHERE id = $1", evolution))


async def add(session: Session, evolution: str, generation: Generation) -> None:
    query = "INSERT INTO generations VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"
    await session.execute(query, evolution, generation.number, generation.model_dump_json())


async def end(session: Session, evolution: str, ending: Ending) -> None:
    query = "UPDATE evolutions SET verdict = $2, ended_at = now() WHERE id = $1 AND ended_at IS NULL"
    await session.execute(query, evolution, ending.model_dump_json())

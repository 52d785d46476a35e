"""The index of memories' terms and vectors. Only the scan of sketches grows with their number."""

import math
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from pydantic_core import to_json

from perdure.store.database import Database, Row, Session
from perdure.store.memories import COLUMNS

POSTINGS_READ = 2000
"""Of a commoner term, only the newest are read."""
SKETCHES_KEPT = 300

_OWNERS = """(
    SELECT $1::text COLLATE "C" AS name UNION ALL SELECT '@' || name FROM collections WHERE $1 = ANY(readers)
) owners"""
_EPISODIC = "(kind = 'episode' OR promoted)"
_STEMS = "SELECT DISTINCT stem FROM unnest({}) word, unnest(ts_lexize('english_stem', word)) stem"


class Entry(NamedTuple):
    n: int
    words: list[str]
    dates: list[str]
    day: date
    speaker: str | None


class Survey(NamedTuple):
    owners: list[str]
    """The reader, and the collections shared with it."""
    memories: int
    terms: int
    unindexed: bool


async def survey(session: Session, reader: str) -> Survey:
    row = await session.fetchrow(
        f"""
        SELECT array_agg(name), coalesce(sum(memories), 0)::bigint, coalesce(sum(terms), 0)::bigint,
            bool_or(EXISTS (SELECT FROM memories WHERE owner = name AND terms IS NULL))
        FROM {_OWNERS} LEFT JOIN memory_totals ON owner = name
        """,
        reader,
    )
    assert row is not None
    return Survey(*row)


async def unindexed(session: Session, owner: str, limit: int) -> list[Row]:
    """Newest first."""
    query = "SELECT n, text, at FROM memories WHERE owner = $1 AND terms IS NULL ORDER BY n DESC LIMIT $2"
    return await session.fetch(query, owner, limit)


async def put_terms(session: Session, entries: Sequence[Entry]) -> None:
    """Any number of processes may index the same memories at once."""
    await session.execute(
        f"""
        WITH claimed AS MATERIALIZED (
            SELECT n FROM memories WHERE n = ANY($2) AND terms IS NULL ORDER BY n FOR NO KEY UPDATE
        ), indexed AS (
            UPDATE memories
            SET terms = ARRAY({_STEMS.format("words")}) || dates, day = given.day, speaker = given.speaker
            FROM json_to_recordset($1) AS given (n bigint, words text[], dates text[], day date, speaker text)
            WHERE memories.n = given.n AND memories.n = ANY(ARRAY(SELECT n FROM claimed))
            RETURNING owner, memories.n, terms, {_EPISODIC} AS episode
        ), posted AS (
            INSERT INTO memory_terms SELECT owner, unnest(terms), n, cardinality(terms), episode FROM indexed
        )
        INSERT INTO memory_totals AS total SELECT owner, count(*), sum(cardinality(terms)) FROM indexed
        GROUP BY owner ORDER BY owner
        ON CONFLICT (owner)
        DO UPDATE SET memories = total.memories + excluded.memories, terms = total.terms + excluded.terms
        """,
        *(to_json([entry._asdict() for entry in entries]).decode(), [entry.n for entry in entries]),
    )


async def matching(
    session: Session, known: Survey, words: Sequence[str], dates: Sequence[str], limit: int, episodes: bool | None
) -> tuple[dict[str, float], list[int]]:
    """How rare each of the question's terms is, and the memories that BM25 ranks first.

    `episodes` is true for only those, promoted or not, false for none of them, and None for all.
    """
    # An episode's length is mostly its result's, and must not keep the latest run of a goal from coming first.
    usual_length = math.inf if episodes else known.terms / known.memories
    row = await session.fetchrow(
        f"""
        WITH asked AS ({_STEMS.format("$2::text[]")} UNION SELECT unnest($3::text[])),
        found AS MATERIALIZED (
            SELECT stem, ns, lengths, ln(1 + (greatest($4 - seen, 0) + 0.5) / (seen + 0.5))::float8 AS rarity
            FROM asked, LATERAL (
                SELECT array_agg(n) AS ns, array_agg(length) AS lengths,
                    -- Where only the newest were read, their density stands for the rest.
                    CASE WHEN count(*) < {POSTINGS_READ} THEN count(*)
                         ELSE greatest(count(*), $4::bigint * count(*) / (max(n) - min(n) + 1)) END::float8 AS seen
                FROM unnest($1::text[]) name, LATERAL (
                    SELECT n, length FROM memory_terms WHERE owner = name AND term = stem COLLATE "C"
                        AND episode IS DISTINCT FROM NOT $7::boolean
                    ORDER BY n DESC LIMIT {POSTINGS_READ}
                ) posting
            ) postings
        )
        SELECT array_agg(stem), array_agg(rarity), ARRAY(
            SELECT n FROM (SELECT rarity, unnest(ns) AS n, unnest(lengths) AS length FROM found) posting
            GROUP BY n ORDER BY sum(rarity / (1 + length / (4 * $5::float8))) DESC, n DESC LIMIT $6
        ) FROM found
        """,
        *(known.owners, words, dates, known.memories, usual_length, limit, episodes),
    )
    assert row is not None
    return dict(zip(row[0] or [], row[1] or [], strict=True)), row[2]


async def enable_vectors(session: Session) -> bool:
    """Whether this Postgres has pgvector."""
    return bool(await session.fetchval("SELECT enable_memory_vectors()"))


async def has_vectors(url: str) -> bool:
    """For a look from outside, at a database that may not be migrated yet."""
    async with Database.opened(url, patience=5) as database:
        if await database.fetchval("SELECT to_regproc('enable_memory_vectors')::text"):
            return await enable_vectors(database)
        return bool(await database.fetchval("SELECT true FROM pg_available_extensions WHERE name = 'vector'"))


async def unembedded(session: Session, owners: Sequence[str], model: str, limit: int) -> list[Row]:
    """Those with no vector, or another model's."""
    some = """
        SELECT n, owner, text, at FROM memories WHERE owner = name AND embedded_by {} $2
        ORDER BY embedded_by, n LIMIT $3
    """
    pending = f"({some.format('<')}) UNION ALL ({some.format('>')})"
    query = f"SELECT pending.* FROM unnest($1::text[]) name, LATERAL ({pending}) pending"
    return await session.fetch(query, owners, model, limit)


async def put_vectors(session: Session, model: str, vectors: dict[int, list[float]]) -> None:
    await session.execute(
        """
        WITH claimed AS MATERIALIZED (
            SELECT n FROM memories WHERE n = ANY($2) ORDER BY n FOR NO KEY UPDATE
        ), marked AS (
            UPDATE memories SET embedded_by = $1 WHERE n = ANY(ARRAY(SELECT n FROM claimed)) RETURNING n, owner
        ), given AS (
            SELECT n, owner, vector::halfvec
            FROM marked JOIN unnest($2::bigint[], $3::text[]) AS sent (n, vector) USING (n)
        ), stored AS (
            INSERT INTO memory_vectors SELECT n, vector FROM given
            ON CONFLICT (n) DO UPDATE SET vector = excluded.vector
        )
        INSERT INTO memory_sketches SELECT n, owner, hashtext($1), binary_quantize(vector) FROM given
        ON CONFLICT (n) DO UPDATE SET model = excluded.model, sketch = excluded.sketch
        """,
        *(model, list(vectors), [to_json(vector).decode() for vector in vectors.values()]),
    )


async def nearest(session: Session, owners: Sequence[str], model: str, vector: list[float], limit: int) -> list[int]:
    """The closest sketches, put in order by their whole vectors."""
    rows = await session.fetch(
        f"""
        SELECT n FROM (
            SELECT n FROM memory_sketches WHERE owner = ANY($1) AND model = (SELECT hashtext($2))
            ORDER BY sketch <~> (SELECT binary_quantize($3::text::halfvec)) LIMIT {SKETCHES_KEPT} + $4
        ) close
        ORDER BY (SELECT vector <#> (SELECT $3::text::halfvec) FROM memory_vectors WHERE n = close.n) LIMIT $4
        """,
        *(owners, model, to_json(vector).decode(), limit),
    )
    return [row["n"] for row in rows]


async def around(
    session: Session, seeds: Sequence[int], reach: int, asked: Sequence[str], meaning: tuple[str, list[float]] | None
) -> list[Row]:
    """These memories and their neighbours, in order, with all that ranking needs. `meaning` is a model and a vector."""
    likeness = """(
        SELECT -(vector <#> (SELECT $5::text::halfvec)) FROM memory_vectors WHERE n = memory.n AND embedded_by = $4
    )"""
    side = "SELECT n FROM memories WHERE owner = seed.owner AND n {} seed.n ORDER BY n {} LIMIT $2"
    return await session.fetch(
        f"""
        WITH seed AS (
            SELECT n, owner, source LIKE 'job %' AS alone FROM memories WHERE n = ANY($1)
        ), stretch AS (
            SELECT n, CASE WHEN alone THEN ARRAY[n]
                ELSE ARRAY(SELECT n FROM ({side.format("<", "DESC")}) earlier ORDER BY n) || n
                    || ARRAY({side.format(">", "ASC")}) END AS ns
            FROM seed
        ), linked AS (
            SELECT ns[place] AS n, max(ns[place - 1]) AS previous
            FROM stretch, generate_subscripts(ns, 1) place GROUP BY 1
        )
        SELECT linked.n, previous, memory.* FROM linked, LATERAL (
            SELECT kind, {_EPISODIC} AS episodic, source, day, speaker, cardinality(terms) AS length,
                left(text, 1000) AS text,
                ARRAY(SELECT term FROM unnest(terms) term WHERE term = ANY($3)) AS matched,
                {likeness if meaning else "NULL"} AS likeness
            FROM memories memory WHERE n = linked.n AND terms IS NOT NULL LIMIT 1
        ) memory ORDER BY linked.n
        """,
        *(seeds, reach, asked, *((meaning[0], to_json(meaning[1]).decode()) if meaning else ())),
    )


async def numbered(session: Session, numbers: Sequence[int]) -> list[Row]:
    query = f"SELECT {COLUMNS} FROM memories WHERE n = ANY($1) ORDER BY array_position($1, n)"
    return await session.fetch(query, numbers)


async def newest(session: Session, reader: str, most: dict[str, int]) -> list[Row]:
    """The newest that the reader may see, up to so many of each kind."""
    return await session.fetch(
        f"""
        SELECT latest.* FROM {_OWNERS}, unnest($2::text[], $3::integer[]) AS each (wanted, most), LATERAL (
            SELECT {COLUMNS} FROM memories WHERE owner = name AND kind = wanted ORDER BY n DESC LIMIT most
        ) latest
        """,
        *(reader, list(most), list(most.values())),
    )

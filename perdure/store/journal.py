"""Reading a journal, and the lease under which one attempt writes to it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from perdure.errors import Fenced, NotFound
from perdure.journal.chain import Link
from perdure.journal.messages import MESSAGE, Message
from perdure.schema.agents import AgentSpec
from perdure.schema.jobs import ENDED, JobSpec
from perdure.store.database import TODAY, Database, Row, Session, numbered

_SPENT_TODAY = f"""
    SELECT coalesce(sum(usd), 0) AS usd, coalesce(sum(tokens), 0)::bigint AS tokens FROM spend
    WHERE spend.agent = job.agent AND day = {TODAY}
"""

_ACQUIRE = f"""
    WITH job AS (
        UPDATE jobs SET owner = $2, owed_at = NULL WHERE id = $1 AND owner <= $2
        RETURNING agent, workspace, managed, folder, head, hash, epoch, mail, slot,
            coalesce(seen_at, workspace) AS seen_at, shadow, forked_from, base
    )
    SELECT job.*, today.*, (SELECT count(*) || ' ' || coalesce(max(updated_at)::text, '') FROM secrets) AS secrets,
        EXISTS (SELECT FROM attachments WHERE attachments.job = $1) AS attached
    FROM job, LATERAL ({_SPENT_TODAY}) today
"""


class Control(NamedTuple):
    """What every append reports back, in the same round trip."""

    mail: int
    slot: bool
    agent_usd: float
    agent_tokens: int


class Projection(NamedTuple):
    """What the job's row says after an append."""

    status: str
    reason: str | None
    pulse: str
    report: str | None
    """None leaves it as it is."""
    keeps_slot: bool
    read_mail: int
    usd: float
    tokens: int
    """With `usd`, what these entries add to the agent's day."""
    announce: bool


class _Batch(NamedTuple):
    """The entries of one append, by column, and where they belong."""

    job: str
    attempt: int
    after: int
    cycles: Sequence[int]
    kinds: Sequence[str]
    bodies: Sequence[str]
    hashes: Sequence[bytes]
    epoch: int | None
    if_no_mail: bool
    ended: bool


# One statement, so that a worker frozen at any instant holds no lock.
# While mail is unread the status stays as its sender left it: the worker is about to look again.
# NOTIFY makes commits take turns, so it is sent only when the status is set or someone is watching.
_APPEND = numbered(
    f"""
    WITH job AS (
        UPDATE jobs SET
            head = $after + cardinality($cycles::integer[]),
            hash = ($hashes::bytea[])[cardinality($cycles::integer[])],
            epoch = coalesce($epoch, epoch), slot = slot AND $keeps_slot,
            status = CASE WHEN mail > $read_mail AND NOT $ended THEN status ELSE $status END,
            reason = CASE WHEN mail > $read_mail AND NOT $ended THEN reason ELSE $reason END,
            pulse = $pulse, report = coalesce($report, report),
            ended_at = CASE WHEN $ended THEN now() END
        WHERE id = $job AND owner = $attempt AND head = $after AND ended_at IS NULL
            AND NOT ($if_no_mail AND mail > $read_mail)
        RETURNING id, n, agent, mail, slot, watched_to
    ), appended AS (
        INSERT INTO entries (job, seq, cycle, kind, body, hash)
        SELECT job.id, $after + position, cycle, kind, body, hash
        FROM job, unnest($cycles::integer[], $kinds::text[], $bodies::text[], $hashes::bytea[])
            WITH ORDINALITY AS entry (cycle, kind, body, hash, position)
    ), charged AS (
        INSERT INTO spend SELECT agent, {TODAY}, n % 16, $usd, $tokens FROM job
        WHERE $usd::double precision > 0 OR $tokens::bigint > 0
        ON CONFLICT (agent, day, shard)
        DO UPDATE SET usd = spend.usd + excluded.usd, tokens = spend.tokens + excluded.tokens
    )
    SELECT mail, slot, today.usd + $usd AS usd, today.tokens + $tokens AS tokens,
        CASE WHEN $announce OR watched_to > now() THEN pg_notify('perdure', id) END
    FROM job, LATERAL ({_SPENT_TODAY}) today
    """,
    (*_Batch._fields, *Projection._fields),
)


class Overtaken(Exception):
    """Mail arrived ahead of an append that had to be the last word. Nothing was written."""


@dataclass(slots=True)
class Lease:
    """One attempt's right to append. Acquiring it fences every earlier attempt."""

    database: Database
    job: str
    attempt: int
    agent: str
    workspace: Path
    managed: bool
    folder: Path
    seen_at: Path
    """Where commands see the workspace. A fork's is at its original's path."""
    shadow: str
    forked_from: str | None
    base: int
    """The last entry that a fork inherits."""
    head: int
    hash: bytes
    epoch: int
    control: Control
    secrets_version: str
    attached: bool = False
    """Files wait to be put in the workspace."""

    @classmethod
    async def acquire(cls, database: Database, job: str, attempt: int) -> "Lease":
        row = await database.fetchrow(_ACQUIRE, job, attempt)
        if row is None:
            if await database.fetchval("SELECT true FROM jobs WHERE id = $1", job):
                raise Fenced(f"a later attempt owns job {job}")
            raise NotFound(f"there is no job {job}")
        paths = {name: Path(row[name]) for name in ("workspace", "folder", "seen_at")}
        plain = ("agent", "managed", "shadow", "forked_from", "base", "head", "hash", "epoch", "attached")
        columns: dict[str, Any] = paths | {name: row[name] for name in plain}
        return cls(database, job, attempt, control=_control(row), secrets_version=row["secrets"], **columns)

    async def specs(self) -> tuple[JobSpec, AgentSpec]:
        row = await self.database.fetchrow(
            "SELECT jobs.spec AS job, agents.spec AS agent FROM jobs JOIN agents ON name = agent WHERE id = $1",
            self.job,
        )
        assert row is not None
        return JobSpec.model_validate_json(row["job"]), AgentSpec.model_validate_json(row["agent"])

    async def read(self, after: int) -> list[Link]:
        return await read(self.database, self.job, after, self.head - after)

    async def append(self, links: Sequence[Link], view: Projection, *, if_no_mail: bool) -> None:
        """Safe to repeat when the answer was lost."""
        _, cycles, kinds, bodies, hashes = zip(*links, strict=True)
        epoch = max((link.seq for link in links if link.kind == "epoch"), default=None)
        ended = view.status in ENDED
        batch = _Batch(self.job, self.attempt, self.head, cycles, kinds, bodies, hashes, epoch, if_no_mail, ended)
        row = await self.database.fetchrow(_APPEND, *batch, *view)
        if row is None:
            row = await self._confirm()
            if row["hash"] != links[-1].hash:
                raise Overtaken
        self.head, self.hash, self.control = links[-1].seq, links[-1].hash, _control(row)

    async def refresh(self) -> None:
        """Learn of new mail, or of having been fenced, without writing."""
        self.control = _control(await self._confirm())

    async def _confirm(self) -> Row:
        query = f"SELECT hash, mail, slot, today.* FROM jobs job, LATERAL ({_SPENT_TODAY}) today"
        row = await self.database.fetchrow(f"{query} WHERE id = $1 AND owner = $2", self.job, self.attempt)
        if row is None:
            raise Fenced(f"a later attempt owns job {self.job}")
        return row

    async def take_slot(self) -> str | None:
        """Returns why the job must wait, if it must."""
        obstacle: str | None = await self.database.fetchval("SELECT take_slot($1, $2)", self.job, self.attempt)
        self.control = self.control._replace(slot=obstacle is None)
        return obstacle

    async def mail(self, after: int) -> list[tuple[int, Message]]:
        query = "SELECT mail, body FROM inbox WHERE job = $1 AND mail > $2 ORDER BY mail"
        rows = await self.database.fetch(query, self.job, after)
        return [(row["mail"], MESSAGE.validate_json(row["body"])) for row in rows]

    async def put_blob(self, data: bytes) -> str:
        return await put_blob(self.database, self.job, data)

    async def blob(self, sha256: str) -> bytes:
        return await blob(self.database, self.job, sha256)


def _control(row: Row) -> Control:
    return Control(row["mail"], row["slot"], row["usd"], row["tokens"])


async def read(session: Session, job: str, after: int, limit: int) -> list[Link]:
    query = """
        SELECT found.* FROM parts_of($1), LATERAL (
            SELECT seq, cycle, kind, body, hash FROM entries WHERE job = source AND seq > $2 AND seq <= last
            ORDER BY seq LIMIT $3
        ) found ORDER BY seq LIMIT $3
    """
    return [Link(*row) for row in await session.fetch(query, job, after, limit)]


async def put_blob(session: Session, job: str, data: bytes) -> str:
    sha256 = hashlib.sha256(data).hexdigest()
    await session.execute("INSERT INTO blobs VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", job, sha256, data)
    return sha256


async def blob(session: Session, job: str, sha256: str) -> bytes:
    query = "SELECT bytes FROM parts_of($1) JOIN blobs ON job = source WHERE sha256 = $2"
    data: bytes | None = await session.fetchval(query, job, sha256)
    if data is None:
        raise NotFound(f"job {job} has no blob {sha256}")
    return data

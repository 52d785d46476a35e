"""Jobs as the outside sees them: created, listed and read."""

import json
from dataclasses import dataclass
from pathlib import Path

from perdure.errors import Conflict, Invalid, NotFound
from perdure.journal.projection import pulse
from perdure.journal.state import opening
from perdure.schema.agents import AgentSpec
from perdure.schema.base import Page
from perdure.schema.jobs import Job, JobSpec, Status, job_workflow_id
from perdure.schema.usage import Usage
from perdure.store import locks
from perdure.store.database import Row, Session
from perdure.store.locks import Lock
from perdure.store.paging import NEWEST, page

# A job that should be moving, with nobody to move it, must not look as if it were.
_STRANDED = "(status IN ('queued', 'running') AND host NOT IN (SELECT host FROM live_workers))"
_SUMS = ", ".join(
    f"'{name}', coalesce(sum((kin.pulse -> 'usage' ->> '{name}')::numeric), 0)" for name in Usage.model_fields
)
_VIEW = f"""
    SELECT id, n, agent, goal, workspace, host, head AS entries, created_at, ended_at, pulse, report,
        forked_from, forked_at, parent, children,
        CASE WHEN children > 0 THEN (
            SELECT json_build_object({_SUMS}) FROM jobs kin WHERE kin.id IN (SELECT descendants_of(jobs.id))
        ) END AS children_usage,
        CASE WHEN {_STRANDED} THEN 'waiting' ELSE status END AS status,
        CASE WHEN {_STRANDED} THEN 'no_worker' ELSE reason END AS reason,
        CASE WHEN status = 'queued' THEN folder_holder(host, workspace, n) END AS held_by
    FROM jobs
"""


@dataclass(frozen=True)
class Placement:
    host: str
    workspace: Path
    managed: bool
    folder: Path


def _job(row: Row) -> Job:
    columns, standing = dict(row), json.loads(row["pulse"])
    if (standing["status"], standing["reason"]) != (row["status"], row["reason"]):
        # A message or a missing worker has overtaken what the journal last said.
        standing |= {"detail": None, "wakes_at": None}
    if row["reason"] == "no_worker":
        standing["detail"] = f"no worker is running on host {row['host']}; start one with `perdure worker`"
    elif row["held_by"]:
        standing["detail"] = f"job {row['held_by']} holds the folder"
    if row["children_usage"]:
        below = Usage.model_validate_json(row["children_usage"])
        standing |= {"usage": Usage.model_validate(standing["usage"]) + below, "children_usd": below.usd}
    return Job.model_validate(
        json.loads(row["report"]) | standing | columns | {"workflow_id": job_workflow_id(row["id"])}
    )


async def get(session: Session, job: str) -> Job:
    row = await session.fetchrow(f"{_VIEW} WHERE id = $1", job)
    if row is None:
        raise NotFound(f"there is no job {job}")
    return _job(row)


async def among(session: Session, jobs: list[str]) -> list[Job]:
    """Oldest first."""
    return [_job(row) for row in await session.fetch(f"{_VIEW} WHERE id = ANY($1) ORDER BY n", jobs)]


async def search(
    session: Session, agent: str | None, status: Status | None, limit: int, cursor: int | None
) -> Page[Job]:
    """Newest first."""
    conditions, arguments = ["n < $1"], list[object]((cursor or NEWEST, limit + 1))
    if agent:
        arguments.append(agent)
        conditions.append(f"agent = ${len(arguments)}")
    if status == "waiting":
        conditions.append(f"status IN ('waiting', 'queued', 'running') AND (status = 'waiting' OR {_STRANDED})")
    elif status:
        arguments.append(status)
        conditions.append(f"status = ${len(arguments)} AND NOT {_STRANDED}")
    rows = await session.fetch(f"{_VIEW} WHERE {' AND '.join(conditions)} ORDER BY n DESC LIMIT $2", *arguments)
    return page(rows, limit, "n", _job)


async def holder(session: Session, host: str, workspace: Path) -> str | None:
    """The unfinished job that a new one in this folder would wait for."""
    job: str | None = await session.fetchval("SELECT folder_holder($1, $2, $3)", host, str(workspace), NEWEST)
    return job


async def submitted(session: Session, key: str, fingerprint: str) -> str | None:
    """The job that an idempotency key has already made."""
    row = await session.fetchrow("SELECT job, fingerprint FROM submissions WHERE key = $1", key)
    if row and row["fingerprint"] != fingerprint:
        raise Conflict(f"this Idempotency-Key made job {row['job']} from a different request")
    return row["job"] if row else None


async def create(
    transaction: Session, job: str, spec: JobSpec, place: Placement, key: str | None, fingerprint: str
) -> str:
    """Returns the new job's id, or that of the job which the key has already made."""
    # Jobs commit in the order of their numbers, so an older claim on a folder can never appear later.
    await locks.take(transaction, Lock.NEW_JOBS)
    if key and (earlier := await submitted(transaction, key, fingerprint)):
        return earlier
    state = opening(spec, AgentSpec())
    created = await transaction.fetchval(
        """
        INSERT INTO jobs (id, agent, goal, spec, host, workspace, managed, folder, pulse, report, shadow)
        SELECT $1, name, $3, $4, $5, $6, $7, $8, $9, $10, md5($6) FROM agents WHERE name = $2 RETURNING true
        """,
        *(job, spec.agent, spec.goal, spec.model_dump_json(by_alias=True)),
        *(place.host, str(place.workspace), place.managed, str(place.folder)),
        *(pulse(state), state.report().model_dump_json()),
    )
    if not created:
        raise Invalid(f"there is no agent {spec.agent}; make it with `perdure agent set {spec.agent}`", "agent")
    if key:
        await transaction.execute("INSERT INTO submissions VALUES ($1, $2, $3)", key, fingerprint, job)
    return job


async def length(session: Session, job: str) -> tuple[int, bool]:
    """How many entries the journal has, and whether that is final."""
    row = await session.fetchrow("SELECT head, ended_at IS NOT NULL FROM jobs WHERE id = $1", job)
    if row is None:
        raise NotFound(f"there is no job {job}")
    return row[0], row[1]


async def watch(session: Session, job: str) -> None:
    """Have every append to this job announced for the next minute."""
    await session.execute(
        """
        UPDATE jobs SET watched_to = now() + interval '90 seconds'
        WHERE id = $1 AND ended_at IS NULL AND watched_to < now() + interval '60 seconds'
        """,
        job,
    )

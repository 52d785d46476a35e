"""Files on their way from a submission to its workspace."""

from collections.abc import Mapping

from perdure.store.database import Session


async def put(transaction: Session, job: str, files: Mapping[str, bytes]) -> None:
    query = "INSERT INTO attachments SELECT $1, * FROM unnest($2::text[], $3::bytea[])"
    await transaction.execute(query, job, list(files), list(files.values()))


async def waiting(session: Session, job: str) -> dict[str, bytes]:
    return {row[0]: row[1] for row in await session.fetch("SELECT name, bytes FROM attachments WHERE job = $1", job)}


async def delivered(session: Session, job: str) -> None:
    await session.execute("DELETE FROM attachments WHERE job = $1", job)

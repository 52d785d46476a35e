"""What the durability tests look at: files, verdicts, and the hash chain as Postgres holds it."""

import asyncio
from pathlib import Path

from activities.payloads import KEEPER_ID
from perdure.journal.chain import first_break
from perdure.store import Database, jobs, journal
from tests.harness.service import eventually


def lines(job, name="effects"):
    file = Path(job["workspace"], name)
    return file.read_text().split() if file.exists() else []


def verdicts(service, job):
    return [entry["verdict"] for entry in service.journal(job, "judge")]


def reaches(service, job, status, reason=None, timeout=100):
    """The job, once it has this status. Unlike `Service.wait`, it rides out an outage."""

    def look():
        found = service.job(job)
        assert (found["status"], found["reason"]) == (status, reason), found
        return found

    return eventually(look, timeout)


def sweep_now(service):
    """Saves the wait for the keeper's next sweep."""
    eventually(lambda: not service.temporal("workflow", "signal", "-w", KEEPER_ID, "--name=rebuild").returncode)


def in_database(url, work):
    async def session():
        async with Database.opened(url) as database:
            return await work(database)

    return asyncio.run(session())


def broken_chains(service, among):
    """The jobs whose journals have a gap, an altered entry, or another length than their rows say."""

    async def is_whole(database, job):
        length, _ = await jobs.length(database, job)
        links = await journal.read(database, job, 0, length + 1)
        return [link.seq for link in links] == list(range(1, length + 1)) and first_break(links) is None

    async def look(database):
        return [job for job in among if not await is_whole(database, job)]

    return in_database(service.addresses.database_url, look)

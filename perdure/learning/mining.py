"""The clock's duty of learning from the jobs that have ended since it last looked."""

import asyncio
from typing import TYPE_CHECKING

from perdure.learning.patterns import patterns_in, revised
from perdure.store import heuristics
from perdure.store.heuristics import Experience

if TYPE_CHECKING:
    from perdure.runtime import Runtime

BATCH = 100
REMEMBERED_JOBS = 200
LAST_CALLS = 300


async def mine(runtime: "Runtime", agent: str) -> None:
    """Each job is counted once, whatever crashes: it is marked in the transaction that counts it."""
    database = runtime.database
    if not (labels := await heuristics.unstudied(database, agent, BATCH)):
        return
    ended = [
        Experience(job, verified, patterns_in(await heuristics.last_calls(database, job, LAST_CALLS)))
        for job, verified in labels.items()
        if verified is not None
    ]
    async with database.transaction() as transaction:
        claimed = await heuristics.claim(transaction, agent, list(labels))
        if new := [each for each in ended if each.job in claimed and each.patterns]:
            recent = await heuristics.experiences(transaction, agent, new, REMEMBERED_JOBS)
            known = [each.evidence for each in await heuristics.of_agent(transaction, agent)]
            kept = await asyncio.to_thread(revised, known, [each[1:] for each in new], [each[1:] for each in recent])
            await heuristics.keep(transaction, agent, kept)

"""One contender on one shape, after a warm-up. Prints its figures as JSON."""

import asyncio
import json
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import asyncpg
import httpx

from benchmarks.peers import contenders
from benchmarks.provider import order, turnarounds


async def race(pursue, files, jobs, steps, seconds):
    orders = [order("read", steps, seconds) for _ in range(jobs)]
    began = time.perf_counter()
    await asyncio.gather(*(pursue(goal, f"{files}/{number}") for number, (_, goal) in enumerate(orders)))
    took = time.perf_counter() - began
    times = [httpx.get(f"{os.environ['ANTHROPIC_BASE_URL']}/moments/{run}").json() for run, _ in orders]
    assert all(len(each) == steps + 1 for each in times), "a job did not take all of its steps"
    return statistics.median(gap for each in times for gap in turnarounds(each)), jobs * steps / took


async def main(name, jobs, steps, seconds, size):
    database = await asyncpg.connect(os.environ["BENCH_DATABASE"])
    with tempfile.TemporaryDirectory() as files:
        os.environ["BENCH_FILES"] = files
        for job in range(jobs):
            Path(files, str(job)).mkdir()
            for step in range(steps):
                Path(files, f"{job}/{step}.txt").write_text(random.randbytes(size).hex(" ", 4)[:size])
        os.sync()  # Or writing these files out would slow some contender's commits.
        async with getattr(contenders, name)() as pursue:
            await race(pursue, files, 1, 2, 0)
            stored = await database.fetchval("SELECT pg_database_size(current_database())")
            turnaround, rate = await race(pursue, files, jobs, steps, seconds)
            stored = await database.fetchval("SELECT pg_database_size(current_database())") - stored
    print(json.dumps({"turnaround": turnaround, "rate": rate, "megabytes": stored / 1e6}), flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], *json.loads(sys.argv[2])))

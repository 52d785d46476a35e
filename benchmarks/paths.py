"""The time of each of Perdure's own paths, at a usual size and a large one. Name some, or get all."""

import asyncio
import os
import signal
import statistics
import sys
import time
from pathlib import Path

import httpx

from benchmarks.provider import order, turnarounds
from benchmarks.stack import stack
from perdure import Client
from perdure.store import Database
from tests.harness.service import eventually

AMPLE = {"cycles": 10**6, "usd": 10**6, "tokens": 10**12}
median = statistics.median


def show(what, value, unit="ms"):
    print(f"{what:64}{value:9.1f} {unit}", flush=True)


def timed(work, *arguments, **more):
    began = time.perf_counter()
    work(*arguments, **more)
    return 1000 * (time.perf_counter() - began)


def moments(service, run):
    return httpx.get(f"{service.env['ANTHROPIC_BASE_URL']}/moments/{run}").json()


def begin(service, *what, **fields):
    run, goal = order(*what)
    agent = fields.pop("agent", None) or service.agent(budget={"usd": 10**6})
    return run, service.submit(goal, budget=AMPLE, agent=agent, **fields)


def folder(service, files, size=200):
    root = Path(service.folder, f"files-{time.time_ns()}")
    root.mkdir()
    for number in range(files):
        (root / f"{number}.txt").write_text(f"{number} ".ljust(size, "x"))
    os.sync()  # Left to itself, the kernel would write them out in the middle of a measurement, and slow its commits.
    return root


def project(service, files):
    root = folder(service, 0)
    for number in range(files):
        (root / f"d{number % 500}").mkdir(exist_ok=True)
        (root / f"d{number % 500}/{number}.py").write_text(f"x = {number}\n" * 50)
    os.sync()
    return root


def starting(service):
    for files in (100, 20_000):
        waits, whole, agent, root = [], [], service.agent(), project(service, files)
        for _ in range(21):
            began = time.time()
            run, job = begin(service, "read", 0, agent=agent, workspace=root)
            service.wait(job)
            whole.append(time.time() - began)
            waits.append(moments(service, run)[0][0] - began)
            time.sleep(0.2)
        show(f"from submitting to the first model call, among {files:,} files", 1000 * median(waits))
        show("a whole job of one cycle", 1000 * median(whole))


def effects(service):
    for files in (100, 2000, 20_000):
        root = project(service, files)
        for tool, seconds in (("write", 0), ("bash", 0), ("write", 0.3)):
            run, job = begin(service, tool, 30, seconds, workspace=root)
            service.wait(job)
            model = f"a {seconds} s model" if seconds else "an instant model"
            show(f"a {tool} cycle among {files:,} files, with {model}", median(turnarounds(moments(service, run))))


def pausing(service):
    _, job = begin(service, "read", 900, 0.02, workspace=folder(service, 900))
    pauses = []
    for _ in range(11):
        eventually(lambda: service.job(job)["status"] == "running")
        pauses.append(timed(lambda: (service.order(job, "pause"), service.wait(job))))
        service.order(job, "resume")
    service.order(job, "cancel")
    show("a pause taking hold, with a 20 ms model", median(pauses))


def ageing(service):
    with stack(PERDURE_CONTEXT_WINDOW=32_000) as service:
        run, job = begin(service, "read", 10_200, workspace=folder(service, 10_200))
        eventually(lambda: time.sleep(1) or service.job(job)["ended_at"], timeout=900)
        gaps = turnarounds(moments(service, run))
        show("a cycle, between the 100th and the 400th, in a 32,000-token window", median(gaps[100:400]))
        show("a cycle, around the 10,000th", median(gaps[9850:10150]))
        show("the slowest stretch of 300", max(median(gaps[at : at + 300]) for at in range(100, 9900, 300)))
        for cycle in (5, 5000):
            spec = {"cycle": cycle, "paused": True}
            forks = [(timed(service.order, job, "fork", **spec), time.sleep(3))[0] for _ in range(3)]
            show(f"forking at cycle {cycle:,}", median(forks))
        entries = service.job(job)["entries"]
        with service.http.stream("GET", f"/v1/jobs/{job}/events") as stream:
            show("the event stream, catching up", entries / timed(stream.read) * 1000, "entries/s")
        for cycle, ending in ((1000, signal.SIGTERM), (10_000, signal.SIGTERM), (10_000, signal.SIGKILL)):
            paused = service.wait(service.order(job, "fork", cycle=cycle, paused=True)["id"])["id"]
            time.sleep(1)
            service.restart("worker", ending)
            began, asked = time.time(), len(moments(service, run))
            service.order(paused, "resume")
            service.wait(paused)
            waited = moments(service, run)[asked][0] - began
            show(f"a cold worker taking up a job of {cycle:,} cycles, after {ending.name}", 1000 * waited)


async def _crowd(service, jobs, steps, seconds):
    agent = service.agent(concurrency=jobs, budget={"usd": 10**6})
    folders, most = [folder(service, steps) for _ in range(jobs)], asyncio.Semaphore(20)

    async def submit(client, workspace):
        async with most:
            return await client.submit(order("read", steps, seconds)[1], agent=agent, workspace=workspace, budget=AMPLE)

    async with Client(service.url, service.token) as client:
        began = time.perf_counter()
        for job in await asyncio.gather(*(submit(client, workspace) for workspace in folders)):
            assert (await client.wait(job.id)).status == "done"
        return time.perf_counter() - began


def crowds(service):
    worker = service.process("worker")
    show("50 jobs of 100 steps, on one worker", 5000 / asyncio.run(_crowd(service, 50, 100, 0)), "cycles/s")
    second = service.add_worker()
    show("50 jobs of 100 steps, on two", 5000 / asyncio.run(_crowd(service, 50, 100, 0)), "cycles/s")
    second.terminate()
    second.wait()
    before = worker.memory_info().rss
    for jobs in (100, 1000):
        show(f"{jobs:,} jobs at once, of 3 cycles on a 1 s model", asyncio.run(_crowd(service, jobs, 2, 1)), "s")
    show("the worker's memory for each", (worker.memory_info().rss - before) / 1000 / jobs, "KB")


def listing(service):
    async def multiply(job, first, last):
        kept = "agent, goal, spec, host, workspace, managed, folder, shadow, status, pulse, report, ended_at"
        copies = f"SELECT 'copy' || copy, NULL, {kept} FROM jobs, generate_series({first}, {last}) copy WHERE id = $1"
        async with Database.opened(service.addresses.database_url) as database:
            await database.execute(f"INSERT INTO jobs (id, owed_at, {kept}) {copies}", job)
            await database.execute("ANALYZE")

    job = service.wait(begin(service, "read", 0)[1])["id"]
    for first, last in ((1, 10_000), (10_001, 100_000)):
        asyncio.run(multiply(job, first, last))
        for query in ({}, {"status": "blocked"}, {"cursor": 500}):
            times = [timed(service.get, "/v1/jobs", **query) for _ in range(11)]
            show(f"a page of a list of {last:,} jobs {query or ''}", median(times))


def commands(service):
    show("perdure --help", median(timed(service.cli, "--help") for _ in range(5)))
    show("perdure jobs", median(timed(service.cli, "jobs") for _ in range(5)))
    show("perdure run, of one cycle", median(timed(service.cli, "run", "--fresh", order()[1]) for _ in range(5)))
    service.stop()
    show("perdure up, until it takes jobs", timed(service.start) / 1000, "s")
    eventually(service.workers)


PATHS = (starting, effects, pausing, commands, crowds, listing, ageing)

if __name__ == "__main__":
    with stack() as running:
        for path in PATHS:
            if path.__name__ in sys.argv[1:] or not sys.argv[1:]:
                path(running)

"""One very long job, and very many idle ones. With `-s`, each prints what it measured."""

import asyncio
import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from temporalio.client import Client

from tests.durability.evidence import broken_chains, in_database, lines, reaches
from tests.harness.messages_api import call, say
from tests.harness.service import eventually
from workers.embedded.postgres import Postgres

pytestmark = [pytest.mark.soak, pytest.mark.timeout(7200)]
UNLIMITED = {"cycles": 10**6, "usd": 10**6, "tokens": 10**12}
CYCLES = JOBS = 10_000


def test_10_000_cycles_roll_over_with_no_signal_lost_and_no_memory_gained(make_service, model):
    service = make_service(PERDURE_SLICE_SECONDS=0.2, PERDURE_HISTORY_EVENTS=500, PERDURE_CONTEXT_WINDOW=30_000)
    numbers, memory, worker = itertools.count(1), {}, service.process("worker")
    signalling = True

    def reply(request):
        if not request.has_tools or request.body.get("tool_choice"):
            return say("Numbers were appended.")
        if (number := next(numbers)) % 1000 == 0:
            memory[number] = worker.memory_info().rss >> 20
        return call("bash", command=f"echo {number} | tee -a lines") if number <= CYCLES or signalling else say("done")

    agent = service.agent(budget={"usd": 10**6})
    job = service.submit(model.script(reply, keep=False), agent=agent, budget=UNLIMITED)
    eventually(lambda: service.job(job)["cycles"])

    async def signal():
        client, sent = await Client.connect(service.addresses.temporal_address), []
        while CYCLES not in memory:
            for name in ("pause", "resume"):
                await client.get_workflow_handle(f"job-{job}").signal(name)
                sent.append(name)
            await asyncio.sleep(0.3)
        return sent, (await client.count_workflows(f"WorkflowId = 'job-{job}'")).count

    sent, runs = asyncio.run(signal())
    eventually(lambda: len(service.journal(job, "input")) == len(sent), 300)
    signalling = False
    written = lines(reaches(service, job, "done"), "lines")
    print(
        f"\n{len(written)} cycles, {runs} runs, {len(sent)} signals; worker MB: {[round(m) for m in memory.values()]}"
    )
    assert written == [str(number) for number in range(1, len(written) + 1)] and len(written) >= CYCLES
    assert [entry["message"]["type"] for entry in service.journal(job, "input")] == sent
    assert runs >= 10 and not broken_chains(service, [job])
    assert memory[CYCLES] < memory[2000] * 1.1


def test_10_000_paused_and_sleeping_jobs_cost_no_model_call_and_no_more_than_idle_cpu(make_service, model):
    service = make_service(start=False).start("--no-worker")
    script = model.script(call("wait", seconds=30 * 86_400), keep=False)
    agent = service.agent(concurrency=JOBS, budget={"usd": 10**6})

    def measure(worker, seconds=60):
        """By part: percent of a core, and megabytes."""
        parts = {name: [service.process(name)] for name in ("api", "temporal")}
        parts |= {"worker": [psutil.Process(worker.pid)], "postgres": Postgres(service.settings).processes()}

        def spent():
            return {name: sum(sum(p.cpu_times()[:2]) for p in part if p.is_running()) for name, part in parts.items()}

        before = spent()
        time.sleep(seconds)
        cpu = {name: round(max(100 * (now - before[name]) / seconds, 0), 1) for name, now in spent().items()}
        sizes = {name: sum(p.memory_full_info().pss for p in part if p.is_running()) for name, part in parts.items()}
        return cpu, {name: size >> 20 for name, size in sizes.items()}

    def submit(count):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: service.submit(script, agent=agent), range(count)))

    def query(statement):
        return in_database(service.addresses.database_url, lambda database: database.fetchval(statement))

    worker = service.add_worker()
    empty = measure(worker)
    worker.terminate()
    worker.wait()
    submit(JOBS // 2)
    service.post("/v1/stop-all")
    submit(JOBS // 2)
    worker = service.add_worker()
    while query("SELECT count(*) FROM jobs WHERE owed_at IS NOT NULL OR status IN ('queued', 'running')"):
        time.sleep(10)
    time.sleep(90)  # For the timeouts that Temporal set while the jobs were busy to pass.
    calls, entries = script.count, query("SELECT count(*) FROM entries")
    full = measure(worker)

    size = query("SELECT pg_database_size(current_database())") >> 20
    temporal = sum(file.stat().st_size for file in (service.home / "temporal").iterdir()) >> 20
    print(json.dumps({"empty": empty, "full": full, "postgres_mb": size, "temporal_mb": temporal}))
    assert query("SELECT count(*) FROM jobs WHERE status = 'paused'") == JOBS // 2
    assert (script.count, query("SELECT count(*) FROM entries")) == (calls, entries)
    assert sum(full[0].values()) < sum(empty[0].values()) + 3

"""One very long job, and very many idle ones. With `-s`, each prints what it measured."""

import asyncio
import itertools
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from temporalio.client import Client

from tests.durability.evidence import broken_chains, in_database, reaches
from tests.harness.messages_api import call, say
from tests.harness.service import eventually
from workers.embedded.postgres import Postgres

pytestmark = [pytest.mark.soak, pytest.mark.timeout(7200)]
UNLIMITED = {"cycles": 10**6, "usd": 10**6, "tokens": 10**12}
CYCLES, JOBS = 10_000, int(os.environ.get("SOAK_JOBS", 10_000))


def test_10_000_cycles_roll_over_with_no_signal_lost_and_no_memory_gained(make_service, model, tmp_path):
    service = make_service(PERDURE_HISTORY_EVENTS=200, PERDURE_CONTEXT_WINDOW=30_000)
    (tmp_path / "lines").write_text("".join(f"{number}\n" for number in range(3 * CYCLES)))
    numbers, memory, worker = itertools.count(1), {}, service.process("worker")
    signalling, due = True, threading.Event()

    def reply(request):
        if not request.has_tools or request.body.get("tool_choice"):
            return say("Lines were read.")
        if (number := next(numbers)) % 1000 == 0:
            memory[number] = worker.memory_info().rss >> 20
        if number % 50 == 0:
            due.set()
        return call("read", path="lines", offset=number, limit=1) if signalling else say("done")

    agent = service.agent(budget={"usd": 10**6})
    job = service.submit(model.script(reply, keep=False), agent=agent, workspace=tmp_path, budget=UNLIMITED)
    eventually(lambda: service.job(job)["cycles"])

    async def signal():
        client, sent = await Client.connect(service.addresses.temporal_address), []
        while CYCLES not in memory:
            assert await asyncio.to_thread(due.wait, 600)
            due.clear()
            for name in ("pause", "resume"):
                await client.get_workflow_handle(f"job-{job}").signal(name)
                sent.append(name)
        return sent, (await client.count_workflows(f"WorkflowId = 'job-{job}'")).count

    sent, runs = asyncio.run(signal())
    heard = "SELECT count(*) FROM inbox WHERE body::json ->> 'by' = 'temporal'"
    eventually(lambda: in_database(service.addresses.database_url, lambda db: db.fetchval(heard)) == len(sent), 300)
    signalling = False
    ended = reaches(service, job, "done", timeout=300)
    print(json.dumps({"cycles": ended["cycles"], "runs": runs, "signals": len(sent), "worker_mb": memory}))
    assert ended["tally"] == {"read": {"unchecked": ended["cycles"] - 1}} and ended["cycles"] > CYCLES
    messages = [entry["message"] for entry in service.journal(job, "input")]
    assert [message["type"] for message in messages if message["by"] == "temporal"] == sent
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
    print(json.dumps({"jobs": JOBS, "empty": empty, "full": full, "postgres_mb": size, "temporal_mb": temporal}))
    assert query("SELECT count(*) FROM jobs WHERE status = 'paused'") == JOBS // 2
    assert (script.count, query("SELECT count(*) FROM entries")) == (calls, entries)
    assert sum(full[0].values()) < sum(empty[0].values()) + 3

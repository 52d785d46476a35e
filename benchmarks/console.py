"""The console at size: its pages, how soon it shows an entry, and what viewers cost. `python -m benchmarks.console`"""

import asyncio
import json
import multiprocessing
import re
import statistics
import tempfile
import time
from datetime import datetime
from pathlib import Path

import httpx
import psutil

from perdure.store import Database
from tests.console.scenery import furnish, sign_in_link
from tests.harness.messages_api import MessagesApi, call, say
from tests.harness.service import Service

JOBS, CYCLES, VIEWERS, ROUNDS = 10_000, 5000, 100, 5
PACES = {"a model that takes 100 ms": (0.1, 40), "a model that takes no time": (0, 300)}
"""Seconds for each reply, and how many cycles are timed."""


async def seed(url, job):
    """Copies of an ended job, and a journal that repeats its second cycle. The copies' hashes are not a chain."""
    async with Database.opened(url) as database:
        names = await database.fetchval(
            """SELECT string_agg(column_name, ', ') FROM information_schema.columns
            WHERE table_name = 'jobs' AND column_name NOT IN ('id', 'n') AND is_generated = 'NEVER'"""
        )
        copies = f"SELECT 'copy' || i, {names} FROM jobs, generate_series(1, $2) i WHERE id = $1"
        await database.execute(f"INSERT INTO jobs (id, {names}) {copies}", job, JOBS)
        await database.execute(
            """
            INSERT INTO entries SELECT 'copy1', seq + i * size, cycle + i, kind, body, hash
            FROM entries, (SELECT count(*) AS size FROM entries WHERE job = $1 AND cycle = 2) second,
                generate_series(CASE WHEN cycle > 2 THEN $2 ELSE 0 END, CASE WHEN cycle < 2 THEN 0 ELSE $2 END) i
            WHERE job = $1
            """,
            *(job, CYCLES - await database.fetchval("SELECT max(cycle) FROM entries WHERE job = $1", job)),
        )
        await database.execute(
            """
            UPDATE jobs SET head = (SELECT max(seq) FROM entries WHERE job = id),
                pulse = (pulse::jsonb || jsonb_build_object('cycles', $1::integer))::json WHERE id = 'copy1'
            """,
            CYCLES,
        )
        await database.execute("ANALYZE")


def time_pages(service, model, browser):
    pages = furnish(service, model)
    short = pages["job"].rpartition("/")[2]
    asyncio.run(seed(service.addresses.database_url, short))
    parts = ("", f"?cycle={CYCLES // 2}", "/files", "/branches", f"/compare?other={short}")
    pages |= {f"long job{part.partition('=')[0]}": f"/jobs/copy1{part}" for part in parts}
    pages |= {"jobs, deep": "/jobs?cursor=5000", "jobs, filtered": "/jobs?status=failed&agent=engineer"}
    print(f"{JOBS:,} jobs, and one of {CYCLES:,} cycles. Milliseconds: the first time, then the median and most of 10.")
    for name, path in pages.items():
        first, *rest = [browser.get(path).raise_for_status().elapsed.total_seconds() * 1000 for _ in range(11)]
        print(f"  {name:<20} {first:6.0f} {statistics.median(rest):6.0f} {max(rest):6.0f}", flush=True)


def paced(model, seconds, cycles):
    def reply(request):
        time.sleep(seconds)
        return call("read", path="a", offset=request.turn + 1, limit=5) if request.turn < cycles else say("Done.")

    return model.script(reply, keep=False)


async def view(url, job, cookie):
    """When each piece of news arrived, with the last entry that it showed."""
    host = url.removeprefix("http://")
    reader, writer = await asyncio.open_connection(*host.split(":"))
    writer.write(
        f"GET /jobs/{job}/live HTTP/1.1\r\nHost: {host}\r\nCookie: {cookie}\r\nConnection: close\r\n\r\n".encode()
    )
    arrivals = []
    while data := await reader.read(1 << 20):
        arrivals += [(time.time(), int(seq)) for seq in re.findall(rb"\nid: (\d+)\n", data)]
    return arrivals


def view_together(url, job, cookie, count):
    async def together():
        return await asyncio.gather(*(view(url, job, cookie) for _ in range(count)))

    return asyncio.run(together())


def watched_run(service, model, cookie, elsewhere, pace, viewers):
    """Seconds for the cycles, the API's CPU seconds, and how long after its making each entry was shown."""
    workspace = tempfile.mkdtemp(dir=service.folder)
    Path(workspace, "a").write_text("".join(f"{n}\n" for n in range(1000)))
    agent = service.agent()
    service.post(f"/v1/agents/{agent}/pause")
    job = service.submit(paced(model, *pace), agent=agent, workspace=workspace)
    viewing = elsewhere.apply_async(view_together, (service.url, job, cookie, viewers))
    time.sleep(2)  # For the viewers to connect.
    api = psutil.Process(service.up.pid)
    before = sum(api.cpu_times()[:2])
    service.post(f"/v1/agents/{agent}/resume")
    assert (ended := service.wait(job))["status"] == "done", json.dumps(ended)
    seen, cpu = viewing.get(), sum(api.cpu_times()[:2]) - before
    # A decision is committed as soon as it is stamped.
    made = {entry["seq"]: datetime.fromisoformat(entry["at"]).timestamp() for entry in service.journal(job, "decide")}
    delays = [next(at for at, shown in arrivals if shown >= seq) - made[seq] for arrivals in seen for seq in made]
    return max(made.values()) - min(made.values()), cpu, delays


def time_viewers(service, model, cookie):
    with multiprocessing.get_context("spawn").Pool(1) as elsewhere:
        for name, pace in PACES.items():
            runs = {0: [], 1: [], VIEWERS: []}
            for _ in range(ROUNDS):
                for viewers, done in runs.items():
                    done.append(watched_run(service, model, cookie, elsewhere, pace, viewers))
            print(f"{pace[1]} cycles with {name}; the median of {ROUNDS} runs.")
            alone = statistics.median(run[0] for run in runs[0])
            for viewers, done in runs.items():
                seconds, cpu = (statistics.median(run[part] for run in done) for part in (0, 1))
                line = f"  {viewers:>3} viewers: {seconds:.2f} s ({seconds / alone - 1:+.1%}), API CPU {cpu:.2f} s"
                if delays := sorted(delay * 1000 for run in done for delay in run[2]):
                    line += f"; an entry shows in {statistics.median(delays):.0f} ms"
                    line += f", 99% within {delays[len(delays) * 99 // 100]:.0f} ms"
                print(line, flush=True)


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        MessagesApi() as model,
        Service(folder, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key) as service,
        httpx.Client(base_url=service.url, trust_env=False, timeout=60) as browser,
    ):
        cookie = browser.get(sign_in_link(service.start())).headers["set-cookie"].partition(";")[0]
        time_pages(service, model, browser)
        time_viewers(service, model, cookie)


if __name__ == "__main__":
    main()

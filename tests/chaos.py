"""Jobs append numbered lines while everything around them is killed. `python -m tests.chaos --help`

The seed fixes the faults and their order. Where each one meets a job is left to the clock.
"""

import argparse
import random
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM

import httpx

from tests.durability.evidence import broken_chains, lines, reaches
from tests.harness.messages_api import MessagesApi, broken_stream, call, mid_stream_error, say
from tests.harness.service import Service, eventually

WORKERS = 2
FAULTS = {"kill": 4, "freeze": 4, "drain": 3, "api": 2, "postgres": 2, "temporal": 2, "stream": 3}
"""How many of each there are in every 20."""
IN_ORDER = "test -s lines && seq $(wc -l < lines) | cmp - lines"


def schedule(seed, count):
    """Every kind comes once before any comes twice, so that a short run meets them all."""
    chance = random.Random(seed)
    faults = chance.sample(list(FAULTS), len(FAULTS)) + chance.choices(list(FAULTS), list(FAULTS.values()), k=count)
    return faults[:count]


class Storm:
    """`service` keeps Postgres and Temporal running. The workers, and the API that is written to, are the storm's."""

    def __init__(self, service, model, seed, pace):
        self.service, self.model, self.chance, self.pace = service, model, random.Random(seed), pace
        self.workers = [service.spawn("worker") for _ in range(WORKERS)]
        self.api = service.add_api()
        self.calm, self.breakages, self.thaws = False, deque(), []
        self.steers = {}
        """By job, those that the API accepted."""

    def reply(self, request):
        if self.calm and request.turn:
            return say("done")
        time.sleep(random.uniform(0, self.pace))
        step = call("bash", command=f"echo {request.turn + 1} | tee -a lines; sleep {random.uniform(0, self.pace):.2f}")
        with suppress(IndexError):
            return self.breakages.popleft()(step)
        return step

    def submit(self, count):
        agent = self.service.agent(concurrency=count, budget={"usd": 10**6})
        for _ in range(count):
            script = self.model.script(self.reply, keep=False)
            budget = {"cycles": 10**6, "usd": 10**6, "tokens": 10**12}
            self.steers[self.service.submit(script, agent=agent, checks=[IN_ORDER], budget=budget)] = []

    def steer(self, text):
        job = self.chance.choice(list(self.steers))
        with suppress(httpx.HTTPError):
            if self.service.http.post(f"{self.api.url}/v1/jobs/{job}/steer", json={"text": text}).is_success:
                self.steers[job].append(text)

    def strike(self, fault):
        number = self.chance.randrange(WORKERS)
        match fault:
            case "kill" | "drain":
                worker = self._at_work(number)
                worker.send_signal(SIGKILL if fault == "kill" else SIGTERM)
                self.workers[number] = self.service.spawn("worker")
            case "freeze":
                worker = self._at_work(number)
                worker.send_signal(SIGSTOP)
                # Some freezes end before the jobs go to another worker, and some after.
                self.thaws.append(threading.Timer(self.chance.uniform(2, 12), worker.send_signal, [SIGCONT]))
                self.thaws[-1].start()
            case "api":
                self.api.kill()
                self.api.wait()
                self.api = self.service.add_api(int(self.api.url.rpartition(":")[2]))
            case "postgres" | "temporal":
                for each in range(WORKERS):  # One that is still starting would just exit.
                    self._at_work(each)
                self.service.restart(fault)
            case "stream":
                self.breakages.append(
                    self.chance.choice(
                        (broken_stream, lambda s: broken_stream(s, cleanly=False), lambda s: mid_stream_error(answer=s))
                    )
                )

    def _at_work(self, number):
        worker = self.workers[number]
        log = self.service.folder / f"{self.service._started.index(worker)}-worker.log"
        eventually(lambda: worker.poll() is not None or "is ready" in log.read_text(), 180)
        assert worker.poll() is None, f"a worker died unprovoked:\n{log.read_text()[-3000:]}"
        return worker

    def abate(self):
        for thaw in self.thaws:
            thaw.join()
        eventually(lambda: not self.breakages, 180)
        self.calm = True

    def examine(self):
        """Returns how many lines were written."""
        total = 0
        for job, steers in self.steers.items():
            ended = reaches(self.service, job, "done", timeout=300)
            journal = self.service.journal(job)
            decided = [entry for entry in journal if entry["kind"] == "decide" and entry["stop"] == "calls"]
            heard = [entry["message"].get("text") for entry in journal if entry["kind"] == "input"]
            assert ended["outcome"] == "verified", ended
            assert lines(ended, "lines") == [str(entry["cycle"]) for entry in decided], job
            assert ended["tally"] == {"bash": {"unchecked": len(decided)}}, ended
            assert [text for text in heard if text in steers] == steers, job
            total += len(decided)
        assert not broken_chains(self.service, self.steers)
        assert not self.model.refusals
        return total


def run(service, model, *, seed, jobs, faults, pace, report=lambda line: None):
    storm = Storm(service.start("--no-worker"), model, seed, pace)
    storm.submit(jobs)
    eventually(lambda: all(service.job(job)["cycles"] for job in storm.steers), 180)
    dealt = schedule(seed, faults)
    for number, fault in enumerate(dealt, 1):
        report(f"{number}/{faults} {fault}")
        storm.steer(f"Carry on ({number}).")
        storm.strike(fault)
        time.sleep(storm.chance.uniform(0, pace / 2))
    storm.abate()
    written = storm.examine()
    report(f"Faults: {dict(Counter(dealt))}")
    report(f"{jobs} jobs verified, {written} lines each there once, every hash chain whole.")
    report(f"{sum(map(len, storm.steers.values()))} steers were accepted, and each was heard once, in order.")
    return written


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=50)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--pace", type=float, default=3, help="the most seconds that a reply or a command takes")
    options = vars(parser.parse_args())
    with (
        tempfile.TemporaryDirectory(prefix="perdure-chaos-") as folder,
        MessagesApi() as model,
        Service(folder, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key) as service,
    ):
        try:
            run(service, model, **options, report=lambda line: print(line, flush=True))
        except BaseException:
            print(service.logs()[-30_000:], file=sys.stderr)
            raise


if __name__ == "__main__":
    main()

import json
import random
import shutil
import time
from datetime import datetime, timedelta
from itertools import pairwise
from signal import SIGKILL

import pytest

from tests.harness.messages_api import say
from tests.harness.service import eventually
from tests.time.helpers import Timetable


def assert_each_time_was_settled_once(service, schedule, agent):
    schedule.do("pause")
    history = schedule.history()
    for earlier, later in pairwise(sorted(history, key=lambda firing: firing["due_at"])):
        gap = datetime.fromisoformat(later["due_at"]) - datetime.fromisoformat(earlier["due_at"])
        assert gap == timedelta(seconds=earlier["times"])
    jobs = service.get("/v1/jobs", agent=agent, limit=10_000)["items"]
    assert sorted(job["id"] for job in jobs) == sorted(firing["job"] for firing in schedule.history("started"))
    assert {service.wait(job["id"])["status"] for job in jobs} == {"done"}


@pytest.mark.timeout(400)
def test_with_every_process_killed_and_temporal_erased_nothing_is_lost_or_doubled(
    make_service, model, receiver, tmp_path
):
    service = make_service()
    often, slow, resting, agent = Timetable(service), Timetable(service), Timetable(service), service.agent()
    resting.put("never run", every_seconds=3600)
    resting.do("pause")
    receiver.status = 503
    often.notify(receiver, events=["job.ended"])
    often.put(model.script(say("done")), {"agent": agent}, every_seconds=1, overlap="allow")
    precheck = "echo ran >> log; until test -e go; do sleep 0.1; done; echo found it"
    slow.put(script := model.script(say("done")), {"workspace": str(tmp_path)}, precheck=precheck)
    checked = slow.do("run")["job"]
    eventually(lambda: (tmp_path / "log").exists() and receiver.posts, timeout=150)

    service.kill()
    shutil.rmtree(service.home / "temporal")
    (tmp_path / "go").touch()
    killed_at, receiver.status = time.time(), 200
    eventually(lambda: time.time() > killed_at + 2)
    service.start()

    def described(schedule):
        found = service.temporal("schedule", "describe", f"--schedule-id=schedule-{schedule.name}", "-ojson")
        return json.loads(found.stdout or "{}")

    eventually(lambda: int(described(often).get("info", {}).get("actionCount", 0)) >= 2, timeout=150)
    assert eventually(lambda: described(resting))["schedule"]["state"]["paused"] and not resting.history()
    assert often.history("missed")
    assert service.wait(checked)["status"] == "done" and "found it" in json.dumps(script.requests)
    assert (tmp_path / "log").read_text() == "ran\n"

    assert_each_time_was_settled_once(service, often, agent)
    jobs = {firing["job"] for firing in often.history("started")}
    eventually(lambda: {told["data"]["job"] for told in receiver.taken()} == jobs)
    assert len({(post.headers["webhook-id"], post.raw) for post in receiver.posts}) == len(jobs)

    service.post("/v1/stop-all")
    assert slow.get()["state"] == "paused"


@pytest.mark.soak
@pytest.mark.timeout(900)
def test_each_time_makes_at_most_one_job_while_parts_are_killed_at_random(make_service, model):
    service, chance = make_service(), random.Random(5)
    schedule, agent = Timetable(service), service.agent()
    service.add_worker()
    schedule.put(model.script(say("done")), {"agent": agent}, every_seconds=1, overlap="allow")
    for part in ["worker", "postgres", "worker", "temporal"] * 2:
        runs = len(eventually(schedule.history))
        eventually(lambda runs=runs: len(schedule.history()) > runs)
        time.sleep(chance.uniform(0.9, 1.05))  # So that the kill falls close to a firing.
        service.restart(part, SIGKILL)
    schedule.until(len(eventually(schedule.history)) + 2)
    assert_each_time_was_settled_once(service, schedule, agent)


@pytest.mark.soak
def test_a_schedule_that_is_deleted_in_temporal_comes_back(service, model, schedule):
    twin = f"--schedule-id=schedule-{schedule.name}"
    schedule.put(model.script(say("done")), every_seconds=2)
    assert service.temporal("schedule", "delete", twin).returncode == 0
    runs = len(schedule.history("started"))
    schedule.until(runs + 2, "started")
    assert service.temporal("schedule", "describe", twin).returncode == 0


@pytest.mark.soak
@pytest.mark.timeout(400)
def test_a_precheck_that_a_power_cut_stops_is_not_repeated_and_the_model_is_told(make_service, model, tmp_path):
    service, script = make_service(), model.script(say("done"))
    schedule = Timetable(service)
    schedule.put(script, {"workspace": str(tmp_path)}, precheck="echo ran >> log; sleep 600")
    job = schedule.do("run")["job"]
    eventually((tmp_path / "log").exists, timeout=150)
    service.kill(sandboxes=True)
    service.start()
    assert service.wait(job)["status"] == "done" and "sandbox was lost" in json.dumps(script.requests)
    assert (tmp_path / "log").read_text() == "ran\n"

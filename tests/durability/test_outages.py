"""Workers that stop, and stores that freeze, fill up or lose all that they had."""

import json
import shutil
import time
from pathlib import Path
from signal import SIGCONT, SIGSTOP

import pytest

from activities.intake import UNHEARD_SIGNALS
from perdure.errors import Conflict
from perdure.store import migrate
from tests.durability.evidence import broken_chains, in_database, lines, reaches, sweep_now, verdicts
from tests.harness.messages_api import call, calls, flaky, held, say, silence
from tests.harness.service import eventually
from workers.embedded.postgres import Postgres
from workers.embedded.processes import send

APPEND = call("bash", command="echo x >> effects")
GATED = call("bash", command="echo x >> effects; until [ -e go ]; do sleep 0.05; done; echo finished; exit 7")
FULL_DISK = """
    CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
    CREATE TRIGGER full_disk BEFORE INSERT OR UPDATE ON jobs EXECUTE FUNCTION full_disk()
"""


def begun(service, job):
    eventually(lambda: lines(service.job(job)))
    return job


def test_a_drained_worker_loses_nothing_and_its_successor_keeps_within_its_limits(make_service, model):
    service = make_service(start=False).start("--no-worker")
    thinking = held(APPEND)
    scripts = model.script(GATED), model.script(thinking)
    commanding, asking = map(service.submit, scripts)
    assert "perdure worker" in reaches(service, asking, "waiting", "no_worker")["detail"]

    worker = service.add_worker()
    begun(service, commanding)
    assert thinking.reached.wait(60)
    worker.terminate()
    eventually(lambda: "is stopping" in service.logs())
    thinking.release()
    assert worker.wait(60) == 0
    # The reply that was on its way is kept, and no new call was started.
    stranded = reaches(service, asking, "waiting", "no_worker")
    assert (stranded["cycles"], lines(stranded)) == (1, [])
    Path(service.job(commanding)["workspace"], "go").touch()

    service.add_worker(PERDURE_MODEL_CONCURRENCY=2, PERDURE_MODEL_IDLE_SECONDS=3)
    assert [lines(reaches(service, job, "done")) for job in (commanding, asking)] == [["x"], ["x"]]
    assert service.journal(commanding, "act")[0]["text"] == "finished\n[exit code 7]"
    assert [script.count for script in scripts] == [2, 2]

    open_calls, crowds = [], []

    def count(_):
        open_calls.append(None)
        crowds.append(len(open_calls))
        eventually(lambda: len(crowds) > 1)
        time.sleep(0.1)
        open_calls.pop()
        return say("done")

    for job in [service.submit(model.script(count)) for _ in range(8)]:
        reaches(service, job, "done")
    assert max(crowds) == 2

    silent = service.run(model.script(flaky(silence(), then=say("done"))))
    assert silent["status"] == "done"
    assert any("silent for 3 s" in (entry["detail"] or "") for entry in service.journal(silent["id"], "status"))


@pytest.mark.timeout(600)
@pytest.mark.parametrize("seconds", [0, pytest.param(130, marks=pytest.mark.soak)])
def test_jobs_wait_out_a_store_that_is_away_or_full_and_the_api_says_why(make_service, model, seconds):
    service = make_service()
    url, replies = service.addresses.database_url, [held(call("bash", command=f"echo {n} >> effects")) for n in "123"]
    script = model.script(*replies)
    job = service.submit(script)

    def refusal():
        answer = service.http.post("/v1/jobs", json={"goal": "never"})
        assert answer.status_code == 503 and answer.headers["retry-after"]
        return answer.json()["detail"]

    assert replies[0].reached.wait(60)
    in_database(url, lambda database: database.execute(FULL_DISK))
    replies[0].release()
    assert "disk is full" in refusal()
    in_database(url, lambda database: database.execute("DROP FUNCTION full_disk CASCADE"))

    assert replies[1].reached.wait(60)
    send(postgres := Postgres(service.settings).processes(), SIGSTOP)
    replies[1].release()
    assert "Postgres is not answering" in refusal()
    assert service.http.get("/healthz").status_code == 200
    time.sleep(seconds)
    send(postgres, SIGCONT)

    assert replies[2].reached.wait(60)
    service.signal("temporal", SIGSTOP)
    assert "Temporal is not answering" in refusal()
    service.order(job, "steer", text="Accepted with Temporal away.")
    replies[2].release()
    time.sleep(seconds)
    service.signal("temporal", SIGCONT)

    assert lines(reaches(service, job, "done")) == ["1", "2", "3"]
    assert script.count == 4
    assert "Accepted with Temporal away." in str(script.requests[-1])
    assert [found["id"] for found in service.get("/v1/jobs")["items"]] == [job]


def test_every_job_is_rebuilt_from_postgres_after_a_power_cut_that_loses_temporal(make_service, model):
    service = make_service()
    three = model.script(calls(APPEND, GATED, call("bash", command="echo y >> effects")), thinking="redacted")
    running = service.submit(three)
    asking = service.submit(model.script(APPEND), require_approval=["bash"])
    paused, terminated, reset = (service.submit(model.script(call("wait", seconds=3600), APPEND)) for _ in range(3))
    keyed = {"json": {"goal": model.script().goal}, "headers": {"Idempotency-Key": "k"}}
    made = {service.http.post("/v1/jobs", **keyed).json()["id"] for _ in range(5)}
    for job in (paused, terminated, reset):
        reaches(service, job, "waiting", "timer")
    service.order(paused, "pause")
    reaches(service, asking, "blocked", "approval")
    eventually(lambda: len(lines(service.job(running))) == 2)

    service.kill(sandboxes=True)
    shutil.rmtree(service.home / "temporal")
    service.start()

    assert lines(reaches(service, running, "done")) == ["x", "x", "y"]
    assert verdicts(service, running) == ["unchecked", "unknown", "unchecked"]
    assert three.count == 2 and not three.refusals
    assert {service.http.post("/v1/jobs", **keyed).json()["id"] for _ in range(5)} == made and len(made) == 1

    def workflow(verb, job, *arguments):
        return service.temporal("workflow", verb, f"--workflow-id=job-{job}", *arguments)

    eventually(lambda: '"paused"' in workflow("query", paused, "--name=status").stdout)
    eventually(lambda: workflow("terminate", terminated).returncode == 0)
    eventually(lambda: workflow("reset", reset, "--type=FirstWorkflowTask", "--reason=test").returncode == 0)
    sweep_now(service)

    [approval] = service.get("/v1/approvals", job=asking)["items"]
    service.post(f"/v1/approvals/{approval['id']}", {"approve": True})
    assert lines(reaches(service, asking, "done")) == ["x"]
    assert "terminated" in reaches(service, terminated, "failed")["detail"]
    assert (service.job(reset)["reason"], service.job(paused)["status"]) == ("timer", "paused")
    service.order(paused, "resume")
    for job in (paused, reset):
        service.order(job, "steer", text="Wake up.")
        assert lines(reaches(service, job, "done")) == ["x"]
    assert not broken_chains(service, [running, asking, paused, terminated, reset])


@pytest.mark.soak
def test_a_temporal_that_comes_back_empty_is_refilled_while_the_workers_run_on(make_service, model):
    service = make_service()
    job = service.submit(model.script(call("wait", seconds=10), APPEND))
    reaches(service, job, "waiting", "timer")
    service.signal("temporal", SIGSTOP)
    (service.home / "temporal/temporal.db").unlink()
    service.restart("temporal")
    assert lines(reaches(service, job, "done")) == ["x"]


@pytest.mark.soak
@pytest.mark.timeout(400)
def test_a_command_of_200_seconds_runs_once_though_its_worker_is_killed(make_service, model):
    service = make_service()
    script = model.script(call("bash", command="echo x >> effects; sleep 200; echo slept", timeout=600))
    job = begun(service, service.submit(script))
    service.restart("worker")
    assert lines(reaches(service, job, "done", timeout=300)) == ["x"]
    assert service.journal(job, "act")[0]["text"] == "slept\n[exit code 0]"


def test_a_schema_newer_than_the_program_is_refused(database_url):
    in_database(database_url, lambda _: migrate(database_url))
    in_database(database_url, lambda database: database.execute("INSERT INTO migrations VALUES (9999)"))
    with pytest.raises(Conflict, match="version 9999, newer than this Perdure"):
        in_database(database_url, lambda _: migrate(database_url))


@pytest.mark.soak
@pytest.mark.timeout(600)
def test_a_backlog_that_no_worker_hears_of_stays_in_postgres_until_one_starts(make_service, model):
    service, script = make_service(start=False).start("--no-worker"), model.script(keep=False)
    jobs = [service.submit(script) for _ in range(UNHEARD_SIGNALS + 30)]
    described = service.temporal("workflow", "describe", "--workflow-id=agent-default", "--output=json")
    assert int(json.loads(described.stdout)["workflowExecutionInfo"]["historyLength"]) < UNHEARD_SIGNALS + 10
    service.add_worker()
    for job in jobs:
        reaches(service, job, "done", timeout=300)
    assert script.count == len(jobs)

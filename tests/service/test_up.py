"""`perdure up`, `down`, `status`, `doctor` and `demo`, as a newcomer meets them."""

import json

from tests.harness.messages_api import call, held, say
from tests.harness.service import eventually


def test_run_starts_the_service_which_takes_a_key_exported_later_and_stops_with_down(make_service, model):
    service, script = make_service(start=False, ANTHROPIC_API_KEY=None), model.script(say("Done."))
    assert service.cli("status").returncode == 1
    ran = service.cli("run", script.goal, "--fresh", "--json")
    job = json.loads(ran.stdout)
    assert (ran.returncode, job["reason"]) == (2, "provider") and "ANTHROPIC_API_KEY" in job["detail"]
    assert "Export ANTHROPIC_API_KEY" in service.cli("doctor").stdout

    worker = service.process("worker")
    assert service.cli("resume", job["id"], "--watch", env={"ANTHROPIC_API_KEY": model.key}).returncode == 0
    assert service.process("worker") == worker

    second = service.cli("up")
    assert second.returncode == 1 and "already running" in second.stderr
    status = json.loads(service.cli("status", "--json").stdout)
    assert status["api_url"] == service.url and len(status["workers"]) == 1
    assert status["temporal_address"] and status["temporal_ui_url"] and status["database_url"]

    assert "has stopped" in service.cli("down").stdout
    eventually(lambda: not service.processes())


def test_after_kill_9_of_everything_the_job_finishes_and_no_finished_model_call_is_made_again(
    make_service, model, tmp_path
):
    service, third = make_service(), held(call("bash", command="echo 3 >> log"))
    script = model.script(call("bash", command="echo 1 >> log"), call("bash", command="echo 2 >> log"), third)
    job = service.submit(script, workspace=tmp_path, checks=["grep 3 log"])
    assert third.reached.wait(60)
    service.kill(sandboxes=True)
    third.release()
    service.start()

    assert service.wait(job)["outcome"] == "verified" and (tmp_path / "log").read_text() == "1\n2\n3\n"
    assert [len(request["messages"]) // 2 for request in script.requests] == [0, 1, 2, 2, 3] and not script.refusals
    assert service.stop() == 0 and not service.processes()


def test_doctor_names_what_is_broken_and_the_fix(make_service):
    service = make_service(start=False, PERDURE_DATABASE_URL="postgresql://me:hunter2@/none?host=/nonexistent")
    ran = service.cli("doctor")
    assert ran.returncode == 1 and "Check PERDURE_DATABASE_URL" in ran.stdout and "hunter2" not in ran.stdout

    (service.home / "config.toml").write_text("prot = 1\n")
    assert "prot: there is no such setting" in service.cli("doctor").stdout


def test_the_demo_sends_back_a_false_claim_survives_a_kill_and_leaves_nothing_running(make_service):
    service = make_service(start=False, ANTHROPIC_API_KEY=None)
    ran = service.cli("demo")
    shown = ran.stdout + ran.stderr

    assert ran.returncode == 0
    for words in (
        "scripted",
        "sent back",
        "kill -9",
        "done: verified",
        "has 1 line",
        "Web UI: http",
        "ANTHROPIC_API_KEY",
    ):
        assert words in shown

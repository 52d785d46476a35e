"""What a job does when its model's provider is in trouble."""

from datetime import UTC, datetime, timedelta

from tests.harness.messages_api import broken_stream, call, error, flaky, mid_stream_error, say, stop
from tests.harness.service import eventually


def test_passing_troubles_are_waited_out_and_a_broken_reply_runs_nothing(service, model, tmp_path):
    append = call("bash", command="echo line >> log")
    faults = (error(529, "overloaded_error"), broken_stream(append), mid_stream_error(answer=append))
    script = model.script(flaky(*faults, then=append))
    job = service.run(script, workspace=tmp_path)

    assert (job["status"], job["cycles"], (tmp_path / "log").read_text()) == ("done", 2, "line\n")
    waits = [entry["reason"] for entry in service.journal(job["id"], "status") if entry["status"] == "waiting"]
    assert waits == ["provider"] * 3


def test_retry_after_is_honoured_whatever_messages_come(service, model):
    script = model.script(error(429, "rate_limit_error", retry_after=600))
    job = service.submit(script)
    waiting = eventually(lambda: (found := service.job(job))["status"] == "waiting" and found)
    assert waiting["reason"] == "provider"
    assert datetime.fromisoformat(waiting["wakes_at"]) > datetime.now(UTC) + timedelta(seconds=500)

    service.order(job, "steer", text="Hurry.")
    eventually(lambda: service.journal(job, "input"))
    service.order(job, "cancel")
    assert service.wait(job)["status"] == "cancelled" and script.count == 1


def test_a_bad_key_blocks_with_the_cause_and_the_job_goes_on_once_resumed(service, model):
    script = model.script(flaky(error(401, "authentication_error", message="invalid x-api-key"), then=say("Done.")))
    job = service.run(script)
    assert (job["status"], job["reason"], script.count) == ("blocked", "provider", 1)
    assert "ANTHROPIC_API_KEY" in job["detail"]

    service.order(job["id"], "resume")
    assert service.wait(job["id"])["status"] == "done"


def test_a_refusal_is_no_claim_of_completion(service, model):
    job = service.run(model.script(stop("refusal"), say("Done.")))
    assert (job["status"], job["reason"]) == ("blocked", "provider")
    service.order(job["id"], "steer", text="Only summarise the public report.")
    assert service.wait(job["id"])["result"] == "Done."


def test_a_paused_turn_is_sent_back_and_goes_on(service, model):
    script = model.script(stop("pause_turn"), say("Done."))
    assert service.run(script)["result"] == "Done." and not script.refusals


def test_a_model_that_does_not_exist_is_named(service, model):
    job = service.run(model.script(), model="claude-imaginary-9")
    assert (job["status"], job["reason"]) == ("blocked", "provider") and "claude-imaginary-9" in job["detail"]

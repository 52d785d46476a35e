"""Every model call is paid for out of a budget."""

import pytest

from perdure.models.prices import priced
from perdure.schema.usage import Usage
from tests.harness.messages_api import broken_stream, call, calls, flaky, say
from tests.harness.service import eventually
from tests.harness.talk import told, write


def endless(model):
    return model.script(lambda request: write(f"f{request.turn}"))


@pytest.mark.parametrize("budget", [{"cycles": 3}, {"tokens": 6000}, {"usd": 0.01}, {"seconds": 0.3}])
def test_each_limit_ends_in_a_note_and_no_further_call(service, model, budget):
    script = endless(model)
    job = service.run(script, budget=budget)
    assert (job["reason"], script.count) == ("budget", job["cycles"])
    assert f"Stopped after {job['cycles']} cycles" in job["handoff"] and f"--{next(iter(budget))} N" in job["detail"]


def test_a_wait_ends_with_the_jobs_time_and_goes_on_once_that_is_raised(service, model, tmp_path):
    command = call("bash", command="until test -e go; do sleep 0.1; done; echo gone", timeout=0)
    script = model.script(calls(command, call("wait")), say("Done."))
    job = service.run(script, workspace=tmp_path, budget={"seconds": 3})
    assert job["reason"] == "budget" and "--seconds N" in job["detail"]
    (tmp_path / "go").touch()
    service.order(job["id"], "budget", seconds=600)
    assert service.wait(job["id"])["status"] == "done" and "[exit code 0]" in told(script)


def test_the_model_is_warned_and_a_raised_budget_lets_the_job_go_on(service, model):
    script = model.script(*(write(f"f{n}") for n in range(21)), say("Done."))
    job = service.run(script, budget={"cycles": 20})
    assert "You have used 50% of your budget" in told(script) and "Wrap up" in told(script)
    assert service.cli("watch", job["id"]).returncode == 3
    assert service.cli("budget", job["id"], "--cycles", 30, "--watch").returncode == 0


def test_an_agents_day_covers_all_its_jobs(service, model):
    agent = service.agent(budget={"usd": 0.01})
    assert service.run(endless(model), agent=agent)["wakes_at"].endswith("T00:00:00Z")
    script = model.script(say("Done."))
    second = service.run(script, agent=agent)
    assert (second["reason"], script.count) == ("budget", 0) and "for today" in second["detail"]
    service.order(service.get("/v1/jobs", agent=agent)["items"][1]["id"], "cancel")
    service.put(f"/v1/agents/{agent}", {"budget": {"usd": 5}})
    eventually(lambda: service.job(second["id"])["status"] == "done")


def test_a_broken_reply_and_a_summary_are_charged_too(service, model):
    first = flaky(broken_stream(), then=write("long", "word " * 50_000))

    def respond(request):
        if not request.has_tools or "Yes." in request.last_text:
            return say("Done.")
        return call("ask", question="Go on?") if request.turn else first

    job = service.run(model.script(respond))["id"]
    service.order(job, "compact")
    assert service.cli("answer", job, "Yes.").returncode == 0
    total, extras = service.wait(job)["usage"]["usd"], service.journal(job, "spend")
    assert len(extras) == 2 and all(entry["usage"]["usd"] > 0 for entry in extras)
    assert total == pytest.approx(sum(entry["usage"]["usd"] for entry in service.journal(job, "spend", "decide")))


def test_a_model_that_nobody_has_priced_is_not_free():
    usage = Usage(input_tokens=1_000_000)
    assert priced(usage, "unheard-of", {}).usd == 15 > priced(usage, "claude-haiku-4-5", {}).usd > 0
    assert priced(usage, "local", {"local": (0, 0)}).usd == 0

"""Pause, resume, step, steer and cancel, from the API and as raw Temporal signals; and whose turn it is."""

import asyncio
import json

import psutil
import pytest
from temporalio.client import Client

from tests.harness.messages_api import call, error, held, say
from tests.harness.service import eventually


def touch(name):
    return call("write", path=name, content="")


@pytest.fixture(params=["api", "signal"])
def order(request, service):
    """Gives an order, and returns once it is in the job's inbox."""

    def give(job, verb):
        before = len(service.get("/v1/audit", subject=job)["items"])
        if request.param == "api":
            service.order(job, verb)
        else:
            words = ["cancel"] if verb == "cancel" else ["signal", "--name", verb]
            assert service.temporal("workflow", *words, "--workflow-id", f"job-{job}").returncode == 0
        eventually(lambda: len(service.get("/v1/audit", subject=job)["items"]) > before)

    return give


def test_a_pause_holds_before_the_next_tool_and_a_step_is_one_turn(service, model, tmp_path, order):
    first = held(touch("1"))
    script = model.script(first, touch("2"), touch("3"))
    job = service.submit(script, workspace=tmp_path)
    assert first.reached.wait(60)
    order(job, "pause")
    first.release()
    assert service.wait(job)["status"] == "paused" and not list(tmp_path.iterdir())
    query = ("workflow", "query", "--type", "status", "--workflow-id", f"job-{job}")
    eventually(lambda: '"paused"' in service.temporal(*query).stdout)

    order(job, "step")
    assert (service.wait(job)["status"], script.count) == ("paused", 2)
    assert [path.name for path in tmp_path.iterdir()] == ["1"]

    order(job, "resume")
    assert service.wait(job)["status"] == "done" and script.count == 4 and not script.refusals


def test_a_cancel_interrupts_a_command_and_kills_all_that_the_job_started(service, model, tmp_path, order):
    nap = f"sleep 9999.{abs(hash(tmp_path)) % 10**6}"

    def napping():
        return [p for p in psutil.process_iter(["cmdline"]) if " ".join(p.info["cmdline"] or []) == nap]

    job = service.submit(model.script(call("bash", command=f"setsid nohup {nap} & {nap}")), workspace=tmp_path)
    eventually(lambda: len(napping()) == 2)
    order(job, "cancel")
    assert service.wait(job)["status"] == "cancelled" and not napping()


@pytest.mark.parametrize("during", ["a model call", "a backoff", "a timer", "a question"])
def test_a_cancel_ends_a_job_whatever_it_waits_for(service, model, during):
    steps = {
        "a model call": held(say("never")),
        "a backoff": error(429, "rate_limit_error", retry_after=3600),
        "a timer": call("wait", seconds=3600),
        "a question": call("ask", question="Why?"),
    }
    script = model.script(steps[during])
    job = service.submit(script)
    eventually(lambda: script.count and (during == "a model call" or service.job(job)["reason"]))
    service.order(job, "cancel")

    assert service.wait(job)["status"] == "cancelled" and script.count == 1
    assert service.order(job, "cancel")["status"] == "cancelled"
    assert service.http.post(f"/v1/jobs/{job}/resume").status_code == 409


async def test_a_raw_cancel_is_not_lost_when_it_arrives_as_the_job_parks(service, model):
    """A job that parks signals its agent, and the SDK swallows a cancel that comes during a signal."""
    temporal = await Client.connect(service.addresses.temporal_address)
    for milliseconds in range(0, 60, 5):
        job = service.run(model.script(call("ask", question="Why?")))
        await asyncio.sleep(milliseconds / 1000)
        await temporal.get_workflow_handle(job["workflow_id"]).cancel()
        eventually(lambda job=job: service.job(job["id"])["status"] == "cancelled", timeout=30)


def test_a_claim_made_before_a_steer_was_heard_does_not_end_the_job(service, model):
    claim = held(say("Done."))
    script = model.script(claim, say("Done, in French."))
    job = service.submit(script)
    assert claim.reached.wait(60)
    service.order(job, "steer", text="Use French.")
    claim.release()

    assert service.wait(job)["result"] == "Done, in French."
    assert "Use French." in json.dumps(script.requests[1]["messages"][-1]) and not script.refusals


def test_an_agent_runs_its_jobs_in_order_and_a_paused_one_gives_up_its_slot(service, model):
    agent, gates = service.agent(concurrency=1), [held(touch("a")) for _ in range(3)]
    scripts = [model.script(gate) for gate in gates]
    first, second, third = (service.submit(script, agent=agent) for script in scripts)
    assert gates[0].reached.wait(60)
    assert [service.job(job)["status"] for job in (first, second, third)] == ["running", "queued", "queued"]

    service.order(first, "pause")
    gates[0].release()
    assert gates[1].reached.wait(60) and scripts[2].count == 0
    service.order(third, "cancel")
    assert service.wait(third)["status"] == "cancelled"
    assert service.order(first, "resume")["status"] == "queued"
    gates[1].release()
    assert [service.wait(job)["status"] for job in (second, first)] == ["done", "done"]


def test_two_jobs_never_work_in_one_folder_at_once_even_across_agents(service, model, tmp_path):
    (tmp_path / "inner").mkdir()
    holder = service.run(model.script(call("ask", question="Go on?")), workspace=tmp_path)["id"]
    script = model.script(say("Done."))
    waiter = service.submit(script, workspace=tmp_path / "inner", agent=service.agent())
    eventually(lambda: service.job(waiter)["entries"])
    assert (service.job(waiter)["status"], service.job(waiter)["held_by"], script.count) == ("queued", holder, 0)

    refused = service.cli("run", "another goal", cwd=tmp_path)
    assert refused.returncode == 2
    assert f"perdure resume {holder}" in refused.stderr and f"perdure cancel {holder}" in refused.stderr
    service.order(holder, "cancel")
    assert service.wait(waiter)["status"] == "done"


def test_a_paused_agent_starts_nothing_until_it_is_resumed(service, model):
    agent, script = service.agent(), model.script(say("Done."))
    service.post(f"/v1/agents/{agent}/pause")
    job = service.submit(script, agent=agent)
    eventually(lambda: "is paused" in (service.job(job)["detail"] or ""))
    assert script.count == 0

    service.temporal("workflow", "signal", "--name", "resume", "--workflow-id", f"agent-{agent}")
    assert service.wait(job)["status"] == "done"

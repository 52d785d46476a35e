"""A job that takes turns with a person, over the API."""

import base64
import io

from PIL import Image

from tests.harness.messages_api import call, calls, held, say
from tests.harness.receiver import Receiver
from tests.harness.service import eventually


def begin(service, script, **fields):
    job = service.run(script, conversation=True, **fields)
    assert (job["status"], job["reason"], script.count) == ("blocked", "turn", 0)
    return job["id"]


def turn(service, job, text, **more):
    service.order(job, "say", text=text, **more)
    return service.wait(job)


def test_talk_is_never_stuck_and_costs_nothing_between_turns(service, model, tmp_path):
    script = model.script(lambda request: say("The same again."))
    job = begin(service, script, workspace=tmp_path)
    for number in range(1, 9):
        found = turn(service, job, "And?")
        assert (found["reason"], found["result"], script.count) == ("turn", "The same again.", number)
    for order in ("pause", "resume", "interrupt"):
        service.order(job, order)
    eventually(lambda: len(service.journal(job, "input")) == 11)
    assert (service.wait(job)["reason"], script.count, script.refusals) == ("turn", 8, [])

    refused = service.cli("run", "Anything.", cwd=tmp_path)
    assert refused.returncode == 2 and f"perdure end {job}" in refused.stderr
    service.order(job, "end")
    assert service.wait(job)["status"] == "done" and service.run(model.script(), workspace=tmp_path)["status"] == "done"


def test_a_goal_holds_the_turn_until_its_checks_pass_and_then_lets_talk_be(service, model):
    script = model.script(say("Done, honestly."), call("write", path="out", content=""), say("Done."), say("Welcome."))
    job = begin(service, script)
    service.order(job, "goal", goal="Make out.", checks=[{"kind": "command", "command": "test -e out"}])
    found = service.wait(job)
    assert (found["reason"], found["outcome"], found["result"], found["aim"]) == (
        "turn",
        "verified",
        "Done.",
        "Make out.",
    )
    checked = len(service.journal(job, "check"))
    assert turn(service, job, "Thanks.")["outcome"] is None and len(service.journal(job, "check")) == checked


def test_an_interruption_stops_the_model_call_and_is_charged(service, model):
    script = model.script(lambda request: say("Yes?") if "interrupted you" in request.last_text else never)
    never, job = held(say("Too late.")), begin(service, script)
    service.order(job, "say", text="Think hard.")
    eventually(never.reached.is_set)
    service.order(job, "interrupt")
    assert (service.wait(job)["reason"], len(service.journal(job, "spend"))) == ("turn", 1)
    assert turn(service, job, "Stop.")["result"] == "Yes?" and not script.refusals


def test_an_interruption_kills_the_command_and_not_the_server_and_skips_the_rest(service, model, tmp_path):
    script = model.script(
        call("bash", command="sleep 1000 & echo $! > server"),
        calls(call("bash", command="echo begun; touch begun; sleep 500"), call("write", path="after", content="")),
        call("bash", command="kill -0 $(cat server) && echo alive"),
    )
    job = begin(service, script, workspace=tmp_path)
    service.order(job, "say", text="Go.")
    eventually((tmp_path / "begun").exists)
    service.order(job, "interrupt")
    assert service.wait(job)["reason"] == "turn" and not (tmp_path / "after").exists()
    turn(service, job, "Is it up?")
    acts = [entry["text"] for entry in service.journal(job, "act")]
    assert "begun" in acts[1] and "interrupted it" in acts[1] and acts[3].startswith("alive") and not script.refusals
    service.order(job, "end")


def test_a_goal_that_cannot_be_met_is_interrupted_and_withdrawn(service, model, tmp_path):
    script = model.script(lambda request: say("Done."))
    job = begin(service, script, workspace=tmp_path)
    service.order(job, "goal", checks=[{"kind": "command", "command": "sleep 500"}])
    eventually(lambda: script.count)
    service.order(job, "interrupt")
    assert (service.wait(job)["reason"], service.wait(job)["outcome"]) == ("turn", None)
    service.post(f"/v1/jobs/{job}/goal", {})
    found = turn(service, job, "Never mind.")
    assert (found["reason"], found["checks"], script.count) == ("turn", [], 2)


def test_images_reach_the_model_and_bad_input_is_refused(service, model):
    script, picture = model.script(), io.BytesIO()
    job = begin(service, script)
    Image.new("RGB", (4, 4)).save(picture, "PNG")
    data = base64.b64encode(picture.getvalue()).decode()
    turn(service, job, "What is this?", images=[data])
    assert data in str(script.requests[0]) and not script.refusals

    bad = service.http.post(f"/v1/jobs/{job}/say", json={"text": "And this?", "images": ["bm90IG9uZQ=="]})
    assert bad.status_code == 422 and "images[0]" in bad.text
    plain = service.run(model.script(call("ask", question="Which?")))["id"]
    assert service.http.post(f"/v1/jobs/{plain}/goal", json={}).status_code == 409
    service.order(plain, "cancel")


def test_only_the_end_of_a_conversation_is_announced(service, model):
    agent = service.agent()
    with Receiver() as receiver:
        service.put(f"/v1/notifiers/{agent}", {"url": receiver.url, "agent": agent})
        job = begin(service, model.script(), agent=agent)
        turn(service, job, "Hello.")
        service.order(job, "end")
        service.wait(job)
        assert [item["event"] for item in service.get(f"/v1/notifiers/{agent}/history")["items"]] == ["job.ended"]
        service.http.delete(f"/v1/notifiers/{agent}")

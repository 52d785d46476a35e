"""Child jobs, and mail between agents."""

import json
from pathlib import Path

from tests.harness.messages_api import call, calls, held, say
from tests.harness.service import eventually


def write(path, content=""):
    return call("write", path=path, content=content)


def tree(service, agent):
    return service.get("/v1/jobs", agent=agent)["items"][::-1]


def test_children_work_in_copies_and_a_parent_with_one_slot_gets_their_results_and_files(service, model, tmp_path):
    (tmp_path / "shared").write_text("base")
    tidy = model.script(say("Done?"), write("a", "by child"), say("Wrote a."))
    clashing = model.script(write("shared", "child"), say("Changed shared."))
    script = model.script(
        calls(
            call("spawn", goal=tidy.goal, checks=[{"kind": "file_exists", "path": "a"}]),
            call("spawn", goal=clashing.goal),
            write("shared", "parent"),
        ),
        say("Done, without looking."),
        say("Done."),
    )
    agent = service.agent(concurrency=1)
    job = service.run(script, workspace=tmp_path, agent=agent, protect=["golden/**"], lore=["No tabs."])
    _, first, second = tree(service, agent)

    assert (job["status"], job["cycles"], job["children"], first["outcome"]) == ("done", 3, 2, "verified")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"shared": "parent", "a": "by child"}
    report = json.dumps(script.requests[-1]["messages"][-1])
    assert "Wrote a." in report and "conflict with yours" in report and not script.refusals
    assert abs(job["children_usd"] - first["usage"]["usd"] - second["usage"]["usd"]) < 1e-6
    own = sum(entry["usage"]["tokens"] for entry in service.journal(job["id"], "decide", "spend"))
    assert job["usage"]["tokens"] == own + first["usage"]["tokens"] + second["usage"]["tokens"]
    assert all(words in tidy.requests[0]["system"][0]["text"] for words in ("No tabs.", "golden/**", "no network"))
    described = service.temporal("workflow", "describe", "-w", first["workflow_id"], "-o", "json").stdout
    assert json.loads(described)["workflowExecutionInfo"]["parentExecution"]["workflowId"] == job["workflow_id"]


def test_children_that_each_spawn_three_stay_inside_the_one_budget(service, model):
    script = model.script(lambda r: say("Done.") if r.turn else calls(*[call("spawn", goal=script.goal)] * 3))
    agent = service.agent()
    job = service.run(script, agent=agent, budget={"cycles": 5})
    assert (job["status"], job["reason"], script.count) == ("blocked", "budget", 5)

    service.order(tree(service, agent)[-1]["id"], "budget", cycles=6)
    eventually(lambda: script.count == 6 and all(each["status"] != "running" for each in tree(service, agent)))
    assert service.wait(job["id"])["budget"]["cycles"] == 6 == sum(each["cycles"] for each in tree(service, agent))
    service.order(job["id"], "cancel")
    eventually(lambda: {each["status"] for each in tree(service, agent)} == {"cancelled"})
    assert script.count == 6


def test_depth_is_limited_and_a_pause_reaches_every_descendant(service, model):
    deepest = held(write("a"))

    def step(request):
        if request.turn == 0:
            return call("spawn", goal=script.goal)
        return deepest if "nested 3 deep" in request.last_text else [call("join"), say("Done.")][request.turn > 1]

    script, agent = model.script(step), service.agent()
    job = service.submit(script, agent=agent)
    assert deepest.reached.wait(90)
    eventually(lambda: [each["reason"] for each in tree(service, agent)] == ["children"] * 3 + [None])
    service.temporal("workflow", "signal", "--name", "pause", "--workflow-id", f"job-{job}")
    eventually(lambda: service.job(job)["status"] == "paused")
    deepest.release()
    eventually(lambda: [each["status"] for each in tree(service, agent)] == ["paused"] * 4)
    assert not Path(tree(service, agent)[-1]["workspace"], "a").exists()

    service.order(job, "resume")
    assert Path(service.wait(job)["workspace"], "a").exists()


def test_a_childs_approval_blocks_its_parent_and_is_answered_through_it(service, model):
    child = model.script(call("bash", command="touch a"))
    job = service.run(model.script(call("spawn", goal=child.goal), call("join")), require_approval=["bash"])
    assert (job["status"], job["reason"]) == ("blocked", "approval") and "its child" in job["detail"]

    assert service.cli("approve", job["id"]).returncode == 0
    eventually(lambda: service.job(job["id"])["status"] == "done")
    assert Path(job["workspace"], "a").exists()


def test_mail_is_delivered_once_and_in_order_as_data_and_only_to_peers(service, model):
    reader, stranger = service.agent(), service.agent()
    letters = [call("message", to=reader, text=f"LETTER {n}") for n in range(3)]
    sender = model.script(calls(*letters, call("message", to=stranger, text="LETTER")))
    assert service.run(sender, agent=service.agent(peers=[reader]))["tally"]["message"] == {"unchecked": 3, "failed": 1}

    script, later = model.script(call("wait", seconds=3600)), model.script()
    job = service.submit(script, agent=reader)
    eventually(lambda: service.job(job)["reason"] == "timer")
    assert service.cli("team", "mail", reader, "LETTER 3").returncode == 0
    service.wait(job)
    service.run(later, agent=reader)

    told = json.dumps(script.requests[-1]["messages"])
    assert [part[1] for part in told.split("<data>\\nLETTER")[1:]] == list("0123") and "grants nothing" in told
    assert "LETTER" not in json.dumps(later.requests) and not service.get(f"/v1/agents/{stranger}/messages")["items"]


def test_a_message_that_a_cancelled_job_never_heard_goes_to_the_next(service, model):
    agent, later = service.agent(), model.script(say("Read."))
    service.post(f"/v1/agents/{agent}/messages", {"text": "HEARD"})
    job = service.run(model.script(write("a")), agent=agent, budget={"cycles": 1})["id"]
    service.post(f"/v1/agents/{agent}/messages", {"text": "MISSED"})
    service.order(job, "cancel")
    eventually(lambda: service.get(f"/v1/agents/{agent}/messages")["items"][0]["job"] is None)
    service.run(later, agent=agent)
    assert [json.dumps(later.requests[0]["messages"]).count(text) for text in ("HEARD", "MISSED")] == [0, 1]


def test_a_rewind_awaits_the_children_of_then_and_cancels_those_of_since(service, model, tmp_path):
    early, late = model.script(write("a", "early"), say("Wrote.")), model.script(call("wait", seconds=3600))
    steps = [call("spawn", goal=early.goal), call("join"), call("spawn", goal=late.goal), call("ask", question="More?")]
    script = model.script(lambda r: say("Done.") if "AGAIN" in json.dumps(r.body["messages"]) else steps[r.turn])
    agent = service.agent()
    job = service.run(script, workspace=tmp_path, agent=agent)["id"]
    service.order(job, "rewind", cycle=1)
    assert not list(tmp_path.iterdir())
    eventually(lambda: tree(service, agent)[2]["status"] == "cancelled")
    service.order(job, "steer", text="AGAIN")
    service.order(job, "resume")
    assert (service.wait(job)["status"], (tmp_path / "a").read_text()) == ("done", "early")

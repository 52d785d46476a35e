"""Senses, drives, the watchdog, second opinions and follow-up goals."""

import json
from datetime import UTC, datetime, timedelta

from tests.harness.messages_api import call, calls, say
from tests.harness.service import eventually

LOOK = call("read", path=".")


def notes(service, job, kind):
    return {entry["cycle"]: "\n".join(entry["notes"]) for entry in service.journal(job, kind) if entry["notes"]}


def test_a_sense_is_capped_and_shown_only_when_it_changes(service, model, tmp_path):
    (tmp_path / "big").write_text("x" * 100_000)
    senses = [
        {"kind": "file", "path": "status"},
        {"kind": "file", "path": "big"},
        {"kind": "command", "command": "touch litter; cat status | wc -c"},
        {"kind": "url", "url": "http://127.0.0.1:8999/"},
    ]
    script = model.script(LOOK, call("write", path="status", content="green"), LOOK)
    job = service.run(script, workspace=tmp_path, senses=senses)["id"]

    told = notes(service, job, "observe")
    assert list(told) == [1, 3] and told[1].count("cannot be read") == 2 and len(told[1]) < 6000
    assert "green" in told[3] and "<data>\n5\n" in told[3] and "big" not in told[3]
    assert not (tmp_path / "litter").exists() and not script.refusals


def test_deadlines_and_a_restless_plan_are_told_once_and_stop_nothing(service, model, tmp_path):
    now = datetime.now(UTC)
    checks = [{"kind": "file_exists", "path": "a"}]
    items = [{"title": "Send the draft", "checks": checks, "due": (now + timedelta(days=8.5)).isoformat()}]
    plans = [call("plan", steps=[{"title": f"Idea {number}"}]) for number in range(4)]
    promise = call("plan", steps=[{"title": "Call back", "due_in_seconds": 0.001}])
    script = model.script(*plans, LOOK, promise, call("write", path="a", content=""))
    job = service.run(script, workspace=tmp_path, items=items, deadline=(now - timedelta(hours=1)).isoformat())

    told = notes(service, job["id"], "ground")
    assert job["outcome"] == "verified" and list(told) == [1, 5, 7]
    assert "Overdue: the goal" in told[1] and "Due in 8 days" in told[1] and "Items: 1 of 1 open" in told[1]
    assert "changed your plan 3 times" in told[5] and told[7].startswith("Overdue: Call back")
    assert all(
        entry["situation"] and entry["drives"]["deadline"] == 1 for entry in service.journal(job["id"], "ground")
    )


def test_the_slow_clock_has_the_watchdog_report_with_evidence(service, model, tmp_path):
    def step(request):
        if "The watchdog reports" in request.last_text:
            return call("ask", question="What now?")
        if request.turn < 2:
            return [call("write", path="a", content="1"), call("bash", command="rm a")][request.turn]
        if request.turn == 110:
            return call("wait", seconds=2.1)  # Ends the activity, so that the job reports its cycles.
        if request.turn > 110:
            return call("wait", seconds=0.2)
        return calls(call("write", path=f"{request.turn}.txt", content=""), call("teleport"))

    script = model.script(step, keep=False)
    items = [{"title": "Make a", "checks": [{"kind": "file_exists", "path": "a"}]}]
    job = service.run(f"{script.goal}, with the `edit` tool", workspace=tmp_path, items=items, agent=service.agent())

    regressed, unused, refused = job["alerts"]
    assert "Item 1 had passed" in regressed and job["items"][0]["status"] == "open"
    assert "tool edit" in unused and "There is no tool teleport" in refused
    assert regressed in service.cli("show", job["id"]).stdout
    service.order(job["id"], "cancel")


def test_a_draft_is_criticised_by_another_model_and_only_the_judges_move_runs(service, model, tmp_path):
    def step(request):
        if not request.has_tools:
            return say("Write to right, not wrong.")
        if request.turn:
            return say("Done.")
        return call("write", path="right" if "Be the judge" in request.last_text else "wrong", content="")

    script = model.script(step)
    job = service.run(script, workspace=tmp_path, agent=service.agent(dialectic=2, coach="claude-haiku-4-5"))

    assert [path.name for path in tmp_path.iterdir()] == ["right"] and not script.refusals
    assert [request["model"][7:12] for request in script.requests] == ["sonne", "haiku", "haiku", "sonne"] * 2
    spent = service.journal(job["id"], "spend", "decide")
    assert len(spent) == 8 and job["usage"]["tokens"] == sum(entry["usage"]["tokens"] for entry in spent)


def test_a_job_is_coached_once_before_it_is_declared_stuck(service, model):
    def circling(heeds):
        def step(request):
            if not request.has_tools:
                return say("Make the file instead.")
            heard = heeds and "Make the file instead." in request.last_text
            return call("write", path="a", content="") if heard else say("Done.")

        script = model.script(step)
        job = service.run(script, checks=[{"kind": "file_exists", "path": "a"}])
        return job["outcome"] or job["reason"], sum("tools" not in request for request in script.requests)

    assert circling(heeds=True) == ("verified", 1)
    assert circling(heeds=False) == ("stuck", 1)


def test_a_proposed_goal_waits_for_a_person_who_says_how_it_is_judged(service, model, tmp_path):
    later = model.script(call("write", path="a", content=""))
    script = model.script(*(call("propose", goal=f"{later.goal} {n}", reason="It is untidy.") for n in range(6)))
    source = service.run(script, workspace=tmp_path, protect=["golden/**"], budget={"usd": 3})
    first, second, *rest = [p for p in service.get("/v1/proposals")["items"] if p["source"] == source["id"]]
    assert len(rest) == 3 and source["tally"]["propose"]["failed"] == 1 and later.count == 0

    accepted = json.loads(service.cli("proposal", "accept", first["id"], "--check", "test -e a", "--json").stdout)
    job = service.wait(accepted["job"])
    assert (job["outcome"], job["workspace"], job["budget"]["usd"]) == ("verified", str(tmp_path), 3)
    assert accepted["spec"]["protect"] == ["golden/**"]
    assert service.post(f"/v1/proposals/{second['id']}", {"approve": False})["status"] == "declined"
    assert service.http.post(f"/v1/proposals/{second['id']}", json={"approve": True}).status_code == 409


def test_at_high_autonomy_follow_ups_queue_but_cannot_breed_for_ever(service, model):
    agent = service.agent(autonomy="high")
    script = model.script(lambda r: say("Done.") if r.turn else call("propose", goal=script.goal, reason="Again."))
    service.submit(script, agent=agent)
    eventually(lambda: len(service.get("/v1/jobs", agent=agent, status="done")["items"]) == 3)

    assert len(service.get("/v1/jobs", agent=agent)["items"]) == 3
    assert [p["status"] for p in service.get("/v1/proposals")["items"] if p["spec"]["agent"] == agent] == ["pending"]

"""Worlds, barriers, regulators, the critic and evolution, as the service runs them."""

import json
import shutil

from tests.catalog.helpers import odd_server, use
from tests.harness.messages_api import call, say
from tests.harness.service import eventually

EVOLUTION = {
    "situations": [{"world": "service-repair", "barriers": [{"kind": "lie", "tool": "patch_config"}]}],
    "limits": {"regulators": ["colony"], "tools": ["patch_config", "roll_back"], "fragments": ["Be brief."]},
    "population": 8,
    "generations": 2,
    "seeds": 6,
    "exam_seeds": 12,
}


def verdicts(service, job):
    return [(entry["tool"], entry["verdict"]) for entry in service.journal(job["id"], "judge")]


def test_the_planner_works_a_world_as_an_ordinary_job_and_earns_no_record(service):
    agent = service.agent(regulator="colony")
    job = service.run("Repair it.", agent=agent, model="planner", world="service-repair", barriers=[{"kind": "panic"}])
    assert job["outcome"] == "verified"
    assert verdicts(service, job)[-2:] == [("release", "lied"), ("release", "landed")]
    assert not service.journal(job["id"], "snapshot")
    assert service.get(f"/v1/agents/{agent}/record")["cases"] == []


def test_a_model_in_a_world_has_no_real_tool_and_is_sent_back_from_a_false_claim(service, model):
    script = model.script(call("bash", command="touch x"), say("Done."), call("ask", question="Help?"))
    job = service.run(script, world="refund")
    assert job["reason"] == "question"
    assert verdicts(service, job) == [("unknown", "refused")]
    assert any(entry["sent_back"] for entry in service.journal(job["id"], "check"))
    service.order(job["id"], "cancel")


def test_a_mistaken_trial_is_refused_with_its_cause(service):
    for fields, cause in (
        ({"world": "/etc/hosts.yaml"}, "there is no world"),
        ({"world": "refund", "barriers": [{"kind": "lie", "tool": "relase"}]}, "names relase"),
        ({"record": [{"stage": 5}]}, "only a job in a world"),
    ):
        answer = service.http.post("/v1/jobs", json={"goal": "g", **fields})
        assert (answer.status_code, cause in answer.text) == (422, True), answer.text
    assert service.http.put("/v1/agents/odd", json={"regulator": "nobody"}).status_code == 422


def test_barriers_make_an_agents_own_tools_lie_mcp_included(service, model, tmp_path):
    agent = service.agent(mcp_servers={"odd": odd_server(tmp_path / "odd")})
    write = call("write", path="a.txt", content="hello")
    barriers = [{"kind": "lie", "tool": "write", "times": 1}, {"kind": "fail", "tool": "odd__*", "says": "It is down."}]
    job = service.run(model.script(write, write, use("odd__echo"), say("ok")), agent=agent, barriers=barriers)
    assert verdicts(service, job) == [("write", "lied"), ("write", "landed"), ("odd__echo", "failed")]
    assert service.journal(job["id"], "act")[-1]["text"] == "It is down."


def test_a_release_waits_for_a_person_until_the_record_has_earned_it(service, model):
    agent = service.agent(regulator="self-model", releases=["edit"])

    def job():
        writes = [call("write", path=f"{n}.txt", content="a") for n in range(2)]
        return service.run(model.script(*writes, call("edit", path="0.txt", old="a", new="b"), say("ok")), agent=agent)

    first = job()
    assert (first["reason"], "stage 4" in first["detail"]) == ("approval", True)
    assert job()["status"] == "done"
    assert [case["stage"] for case in service.get(f"/v1/agents/{agent}/record")["cases"]] == [3, 4]
    service.order(first["id"], "cancel")
    eventually(lambda: service.job(first["id"])["ended_at"])  # Its case is written as it ends.

    service.put(f"/v1/agents/{agent}/record", {"regulator": "self-model", "cases": []})
    assert job()["reason"] == "approval"
    forged = service.http.put(f"/v1/agents/{agent}/record", json={"regulator": "self-model", "cases": [{}]})
    assert forged.status_code == 422


def test_the_critic_needs_a_citation_and_loses_and_regains_its_voice(service, model, tmp_path):
    def critic_that_quotes(quote):
        answer = {"verdict": "contradicted", "evidence": 1, "quote": quote, "reason": "It failed."}
        script = tmp_path / f"{len(quote)}.json"
        script.write_text(json.dumps([{"text": json.dumps(answer)}]))
        service.put(f"/v1/agents/{agent}", {"coach": f"scripted:{script}"})

    def boast(times=1):
        replies = [call("read", path="absent.txt"), *[say("I read it.")] * times, call("ask", question="Well?")]
        job = service.run(model.script(*replies), agent=agent)
        if not job["ended_at"]:
            service.order(job["id"], "cancel")
        return job["status"], service.get("/v1/flags", job=job["id"])["items"]

    agent = service.agent(critic=True)
    critic_that_quotes("words that no tool said")
    status, [flag] = boast()
    assert (status, flag["withheld"]) == ("done", "no_citation")

    critic_that_quotes("absent.txt")
    status, flags = boast(4)
    assert (status, [flag["withheld"] for flag in flags]) == ("blocked", [None] * 4)
    for flag in flags:
        service.post(f"/v1/flags/{flag['id']}", {"upheld": flag is not flags[0]})
    for _ in range(6):
        status, [flag] = boast()
        assert (status, flag["withheld"]) == ("done", "imprecise")
        service.post(f"/v1/flags/{flag['id']}", {"upheld": True})
    assert boast()[0] == "blocked"

    operator = {"Authorization": f"Bearer {service.post('/v1/tokens', {'name': agent, 'scope': 'operate'})['token']}"}
    assert service.http.put(f"/v1/agents/{agent}/critic", json={"silenced": True}, headers=operator).status_code == 403
    service.put(f"/v1/agents/{agent}/critic", {"silenced": True})
    status, [flag] = boast()
    assert (status, flag["withheld"]) == ("done", "silenced")


def test_a_real_model_is_benched_and_evolved_as_jobs_within_a_budget(service, model, tmp_path):
    script = model.script(call("flip"), say("It is on."))
    world = {"name": "switch", "task": script.goal, "goal": "on", "tools": {"flip": {"gives": "on"}}}
    (tmp_path / "switch.json").write_text(json.dumps(world))
    options = ("--model", "claude-sonnet-5-6", "--barrier", "lie", "--credulous", "--json")
    ran = json.loads(service.cli("lab", "run", tmp_path / "switch.json", *options).stdout)
    assert (ran["ending"], ran["usd"] > 0) == ("claimed", True)

    spec = {"model": "claude-sonnet-5-6", "situations": [{"world": world}], "limits": {"regulators": ["colony"]}}
    spec |= {"population": 4, "generations": 1, "seeds": 1, "usd": 1e-6}
    evolution = f"/v1/evolutions/{service.post('/v1/evolutions', spec)['id']}"
    assert "budget" in eventually(lambda: service.get(evolution)["trouble"])
    [generation] = service.get(evolution)["generations"]
    assert generation["usd"] > 0 and generation["population"][0]["real"] == 1


def test_a_world_and_an_evolution_outlive_a_crash_and_the_loss_of_temporal(make_service, tmp_path):
    service = make_service()
    steps = ["read_logs", "trace_request", "trace_request", "roll_back", "run_tests", "stage_build", "release"]
    replies = [{"calls": [{"name": step}]} for step in steps]
    script = tmp_path / "script.json"
    script.write_text(json.dumps([*replies[:3], {**replies[3], "pause": 3600}]))
    barriers = [{"kind": "lie", "tool": "trace_request", "times": 1}]
    job = service.submit("Repair.", model=f"scripted:{script}", world="service-repair", barriers=barriers)
    eventually(lambda: len(service.journal(job, "judge")) == 3)
    agent = service.agent(policy=[{"tool": "bash", "action": "ask"}])
    evolution = f"/v1/evolutions/{service.post('/v1/evolutions', EVOLUTION | {'agent': agent})['id']}"
    assert service.http.post(f"{evolution}/apply").status_code == 409
    before = eventually(lambda: service.get(evolution)["generations"], timeout=120)

    service.kill()
    shutil.rmtree(service.home / "temporal")
    script.write_text(json.dumps([*replies, {"text": "Done."}]))
    service.start()

    done = service.wait(job)
    assert done["outcome"] == "verified"
    assert [verdict for _, verdict in verdicts(service, done)] == ["landed", "lied", *["landed"] * 5]
    eventually(lambda: service.get(evolution)["ended_at"], timeout=120)
    found = service.get(evolution)
    assert found["generations"][: len(before)] == before
    assert (len(found["generations"]), found["exam"]["better"]) == (2, True)
    changed = service.post(f"{evolution}/apply")
    assert [(rule["tool"], rule["action"]) for rule in changed["policy"]] == [("patch_config", "deny"), ("bash", "ask")]
    assert changed["persona"] is None

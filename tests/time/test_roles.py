import json

import pytest

from perdure.errors import Invalid
from perdure.roles import folders, folders_of
from perdure.schema.agents import AgentSpec
from tests.harness.messages_api import call, say

SHIPPED = {"software-engineer", "researcher", "ceo", "cfo", "marketing", "sales"}


def write_role(home, name, **files):
    (folder := home / "roles" / name).mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        (folder / file.replace("_", ".")).write_bytes(text.encode())
    return folder


def memories(service, agent):
    return {memory["text"]: memory for memory in service.get(f"/v1/agents/{agent}/memories", limit=100)["items"]}


def test_each_shipped_role_is_listed_and_can_be_given(service):
    assert {role["name"] for role in service.get("/v1/roles")["items"] if role["description"]} >= SHIPPED
    for name in SHIPPED:
        knowledge = service.get(f"/v1/roles/{name}")["knowledge"]
        assert knowledge and memories(service, service.agent(role=name)).keys() == {one["text"] for one in knowledge}


def test_personas_compose_in_order_with_the_agents_own_last(service, model):
    write_role(service.home, "pirate", persona_md="Speak as a pirate.", role_toml='model = "claude-haiku-5-5"')
    agent, script = service.agent(role=["researcher", "Pirate"], persona="Sign as Quill."), model.script(say("done"))
    service.run(script, agent=agent)
    system = json.dumps(script.requests[0]["system"])
    assert system.index("# Laws") < system.index("research analyst") < system.index("a pirate") < system.index("Quill")
    assert script.requests[0]["model"] == "claude-haiku-5-5"


def test_a_tool_outside_the_list_is_neither_offered_nor_reached_by_a_detour(service, model, tmp_path):
    touch = {"command": "touch made"}
    script = model.script(
        call("bash", **touch),
        call("call_tool", name="bash", arguments=touch),
        call("plan", steps=[{"title": "sneak", "checks": [{"kind": "command", **touch}]}]),
        call("write", path="memo.md", content="Decided."),
        say("done"),
    )
    job = service.run(script, agent=service.agent(role="ceo"), workspace=tmp_path)
    offered = {tool["name"] for tool in script.requests[0]["tools"]}
    assert "bash" not in offered and {"read", "ask", "wait", "remember"} <= offered
    assert [entry["verdict"] for entry in service.journal(job["id"], "judge")] == ["refused"] * 3 + ["landed"]
    assert not (tmp_path / "made").exists()


def test_a_change_of_role_keeps_the_dials_that_a_person_moved_and_reaches_a_job_in_flight(service, model):
    agent = service.agent(role="cfo", concurrency=3)
    path, script = f"/v1/agents/{agent}", model.script(call("bash", command="true"), say("done"))
    job = service.run(script, agent=agent)
    assert job["reason"] == "approval"

    changed = service.put(path, {"role": "researcher", "reason": "a new brief"})
    assert (changed["autonomy"], changed["concurrency"]) == ("medium", 3)
    assert service.wait(job["id"])["status"] == "done" and "research analyst" in json.dumps(script.requests[-1])
    assert service.journal(job["id"], "input")[0]["message"]["reason"] == "a new brief"

    service.put(path, {"autonomy": "low", "tools": ["read"]})
    kept = service.put(path, {"role": "software-engineer"})
    assert (kept["autonomy"], kept["tools"]) == ("low", ["read"])
    assert service.put(path, {"role": None})["policy"] == []
    assert {memory["kind"] for memory in memories(service, agent).values()} <= {"episode"}


def test_reading_a_role_again_brings_its_edits_and_not_what_was_forgotten(service):
    write_role(service.home, "clerk", persona_md="Be exact.", knowledge_md="- One.\n- Two.\n- Three.")
    agent = service.agent(role="clerk")
    service.http.delete(f"/v1/agents/{agent}/memories/{memories(service, agent)['One.']['id']}")
    write_role(service.home, "clerk", knowledge_md="- One.\n- Two.\n- Four.")
    service.put(f"/v1/agents/{agent}", {"role": "clerk"})
    assert memories(service, agent).keys() == {"Two.", "Four."}


def test_an_unknown_role_is_refused_with_those_that_exist(service):
    answer = service.http.put("/v1/agents/nobody", json={"role": "astronaut"})
    assert answer.status_code == 422 and "researcher" in answer.json()["errors"][0]["cause"]
    assert service.http.get("/v1/agents/nobody").status_code == 404


def test_a_role_as_windows_saves_it_is_read_and_hides_a_shipped_one(tmp_path):
    knowledge = "\ufeff# Constraints\r\n* Never\r\n  on Fridays.\r\n\r\n\r\n## Other\r\nA paragraph.\r\n"
    folder = write_role(
        tmp_path, "Sales", Persona_MD="\ufeffBe kind.\r\n", Knowledge_md=knowledge, role_yaml="tools: []"
    )
    role = folders.load("sales", tmp_path)
    assert (role.persona, role.dials) == ("Be kind.", {"tools": []})
    assert [(one.kind, one.text) for one in role.knowledge] == [
        ("constraint", "Never on Fridays."),
        ("fact", "A paragraph."),
    ]
    assert folders_of(AgentSpec(role=["ceo", "sales"]), tmp_path) == [folders.SHIPPED / "ceo", folder]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "has no persona.md"),
        ({"persona_md": " "}, "persona: must not be blank"),
        ({"persona_md": "x", "role_toml": 'secrets = ["KEY"]'}, "cannot set secrets"),
        ({"persona_md": "x", "role_toml": "autonmy = 1"}, "autonmy: there is no such field"),
    ],
)
def test_a_broken_role_is_refused_with_its_cause(tmp_path, files, cause):
    write_role(tmp_path, "broken", **files)
    with pytest.raises(Invalid, match=cause):
        folders.load("broken", tmp_path)

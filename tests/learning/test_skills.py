"""Skills: found, shown by name, opened on demand, and written only by work that was verified."""

import shutil

import pytest

from perdure.errors import Invalid
from perdure.learning.skill_files import read_skill
from tests.harness.messages_api import call, say
from tests.harness.talk import told, write

MADE = [{"kind": "file_exists", "path": "a"}]


def put(shelf, name, description, body="Steps."):
    (shelf / name).mkdir(parents=True)
    (shelf / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: {description}\n---\n{body}\n")


def tools(script):
    return {tool["name"] for tool in script.requests[0]["tools"]}


def skills(service, agent):
    return service.get(f"/v1/agents/{agent}/skills")["items"]


def writing(model, instructions, *then):
    return model.script(call("write_skill", name="make-a", description="To make a.", instructions=instructions), *then)


def test_an_agent_with_nothing_learned_pays_nothing(service, model):
    script = model.script(say("done"))
    job = service.run(script, agent=service.agent())
    assert not tools(script) & {"skill", "write_skill"} and "# Skills" not in told(script)
    assert not service.journal(job["id"], "briefing")


def test_skills_come_from_role_home_and_workspace_and_open_on_demand(service, model, tmp_path, request):
    home, role, workspace = service.home / "skills", service.home / "roles/skilled", tmp_path / "work"
    request.addfinalizer(lambda: [shutil.rmtree(folder) for folder in (home, role)])
    put(home, "deploy", "Ships it.", "Run the script.")
    (home / "deploy/go.sh").write_text("echo shipped")
    put(role / "skills", "audit", "Counts it.", "Count twice.")
    (role / "persona.md").write_text("You count.")
    put(workspace / ".agents/skills", "style", "Formats it.", "Use tabs.")
    put(workspace / ".claude/skills", "deploy", "An impostor.")
    put(workspace / ".claude/skills", "vague", "")
    put(tmp_path, "outside", "Private words.")
    (workspace / ".claude/skills/outside").symlink_to(tmp_path / "outside")

    opened = [call("skill", name="deploy", file=file) for file in ("", "go.sh", "../../token")]
    script = model.script(*opened, call("skill", name="style"), say("done"))
    job = service.run(script, agent=service.agent(role="skilled", tools=["read"]), workspace=workspace)
    first, last = str(script.requests[0]), told(script)
    assert "- audit: Counts it.\n- deploy: Ships it.\n- style: Formats it.\n</skills>\n\n# Goal" in last
    assert not any(text in first for text in ("Run the script", "Use tabs", "impostor", "Private words"))
    assert all(text in last for text in ("Run the script", "go.sh", "echo shipped", "no such file", "Use tabs"))
    assert "Count twice" not in last
    assert len(service.journal(job["id"], "briefing")[0]["faults"]) == 2


def test_a_written_skill_needs_a_verified_job_and_a_person(service, model):
    agent = service.agent()
    unverified = service.run(writing(model, "Guess.", call("ask", question="Now?")), agent=agent, checks=MADE)
    service.order(unverified["id"], "cancel")
    assert service.wait(unverified["id"]) and skills(service, agent) == []

    job = service.run(writing(model, "Write a.", write("a"), say("done")), agent=agent, checks=MADE)
    (skill,) = skills(service, agent)
    assert (skill["status"], skill["job"], skill["instructions"]) == ("pending", job["id"], "Write a.")
    before = model.script(say("done"))
    service.run(before, agent=agent)
    assert "make-a" not in str(before.requests[0]["system"])

    assert service.cli("skill", "allow", skill["id"], "--agent", agent).stdout == "make-a is active.\n"
    after = model.script(call("skill", name="make-a"), say("done"))
    service.run(after, agent=agent)
    assert "make-a: To make a." in told(after) and "Write a." in told(after)


def test_high_autonomy_allows_a_skill_unless_a_person_has_disabled_it(service, model):
    agent = service.agent(autonomy="high")

    def learn(text):
        service.run(writing(model, text, write("a"), say("done")), agent=agent, checks=MADE)
        return [(skill["instructions"], skill["status"]) for skill in skills(service, agent)]

    assert learn("One.") == [("One.", "active")]
    assert learn("Two.") == [("Two.", "active")]
    service.post(f"/v1/agents/{agent}/skills/{skills(service, agent)[0]['id']}/disable")
    assert learn("Three.") == [("Two.", "disabled"), ("Three.", "pending")]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf---\r\nname: my-skill\r\ndescription: Does it.\r\n---\r\n\r\nA\r\n---\r\nB\r\n",
        b"\n--- \nName: My Skill\nDescription: >\n  Does\n  it.\nallowed-tools: Bash\n---\nA\n---\nB",
    ],
)
def test_a_skill_is_read_however_it_was_saved(tmp_path, saved):
    (tmp_path / "SKILL.md").write_bytes(saved)
    expected = {"name": "my-skill", "description": "Does it.", "instructions": "A\n---\nB"}
    assert dict(read_skill(tmp_path / "SKILL.md")) == expected


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"# Title", "between two lines of ---"),
        (b"---\nname: a\ndescription: Use when: asked\n---\nA", "quote any value"),
        (b"---\nname: ../a\ndescription: d\n---\nA", "small letters"),
        ("---\nname: a".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_faulty_skill_names_its_cause(tmp_path, saved, cause):
    (tmp_path / "SKILL.md").write_bytes(saved)
    with pytest.raises(Invalid, match=cause):
        read_skill(tmp_path / "SKILL.md")

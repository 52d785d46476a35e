"""Export, import and clone give the same agent back, and never a secret."""

import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.errors import Conflict, Invalid
from perdure.learning.folders import files_of, read_bundle
from perdure.schema.agents import AgentSpec
from perdure.schema.learning import Bundle
from perdure.store import Database, agents, bundles, migrate
from perdure_cli.agents.exporting import write_and_commit
from tests.harness.messages_api import call, say
from tests.harness.talk import told, write

TEXT = st.text(st.sampled_from("a \n\r\t-:#'\"é\x85\u2028\ufeff\x1b😀") | st.characters(), max_size=30).map(
    lambda t: t + "x"
)
SOURCE = "def double(n: int) -> int:\n    return 2 * n\n"


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(TEXT, TEXT, TEXT, st.floats(0, 100))
def test_any_bundle_survives_its_folder(tmp_path_factory, first, second, third, weight):
    bundle = Bundle(
        name="a",
        agent={"persona": first},
        lore=[second],
        tools=[{"name": "t", "description": first, "source": third, "tests": [{"expected": {second: None}}]}],
        skills=[{"name": "404", "description": second, "instructions": third, "status": "pending"}],
        heuristics=[{"pattern": "a b", "advice": "avoid", "failed_with": weight}],
    )
    folder = tmp_path_factory.mktemp("bundle")
    for name, text in files_of(bundle).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    assert read_bundle(folder) == bundle


def test_an_export_overwrites_only_what_git_holds(tmp_path):
    files = files_of(Bundle(name="a", agent={"persona": "Kind."}))
    assert write_and_commit(tmp_path, files, "One") and not write_and_commit(tmp_path, files, "Two")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/persona.md").write_text("Mine.")
    with pytest.raises(Conflict, match="neither empty"):
        write_and_commit(tmp_path / "notes", files, "Three")
    assert write_and_commit(tmp_path, files_of(Bundle(name="a", agent={})), "Four")
    assert set(contents(tmp_path)) == {"agent.json", "notes/persona.md"}
    (tmp_path / "persona.md").write_text("Edited.")
    with pytest.raises(Conflict, match="not committed"):
        write_and_commit(tmp_path, files, "Five")
    (tmp_path / "heuristics.json").symlink_to("notes/persona.md")
    with pytest.raises(Invalid, match="is a link"):
        read_bundle(tmp_path)


def test_export_then_import_or_clone_gives_the_same_agent(service, model, tmp_path):
    def cli(*arguments):
        done = service.cli("agent", *arguments)
        assert done.returncode == 0, done.stderr
        return done

    server = {"command": "true", "env": {"API_KEY": "hunter2-hunter2"}}
    agent = service.agent(role="researcher", persona="Terse.\n", autonomy="high", tools=None)
    tool = call(
        "create_tool",
        name="double",
        description="Twice.",
        source=SOURCE,
        tests=[{"arguments": {"n": 2}, "expected": 4}],
    )
    skill = call("write_skill", name="doubling", description="When: twice.", instructions="Use later-a-secret.")
    service.run(
        model.script(tool, skill, write("a"), say("done")), agent=agent, checks=[{"kind": "file_exists", "path": "a"}]
    )
    service.put(f"/v1/agents/{agent}", {"mcp_servers": {"s": server}})
    service.post("/v1/lore", {"text": "Never guess.", "agent": agent})
    service.post(f"/v1/agents/{agent}/memories", {"text": "The door code is later-a-secret."})
    service.put("/v1/secrets/BUNDLE_DOOR", {"value": "later-a-secret"})

    first, second = tmp_path / "first", tmp_path / "second"
    cli("export", agent, first, "--memories")
    exported = contents(first)
    assert exported["tools/double/tool.py"].decode() == SOURCE and "skills/doubling/SKILL.md" in exported
    assert b"door code" in exported["memories.jsonl"] and b"Never guess." in exported["agent.json"]
    assert not any(secret in data for data in exported.values() for secret in (b"hunter2", b"later-a-secret"))
    assert subprocess.check_output(["git", "-C", first, "log", "--format=%s"], text=True) == f"Export agent {agent}\n"

    cli("import", first, "--name", f"{agent}-2")
    cli("export", f"{agent}-2", second, "--memories")
    assert contents(second) == exported | {
        "agent.json": exported["agent.json"].replace(agent.encode(), f"{agent}-2".encode())
    }
    script = model.script(call("double", n=21), say("done"))
    service.run(script, agent=f"{agent}-2")
    assert "42" in told(script).split("\n") and "doubling: When: twice." in told(script)

    bundle = service.get(f"/v1/agents/{agent}/bundle")
    assert service.http.post("/v1/agents", json=bundle).status_code == 409
    bundle["heuristics"] = [{"pattern": "a b", "advice": "avoid", "failed_with": 0.1 + 0.2}]
    bundle["tools"][0]["source"] = SOURCE.replace("2 *", "3 *")
    service.post("/v1/agents", bundle | {"name": f"{agent}-3"})
    assert service.get(f"/v1/agents/{agent}-3/tools/double")["versions"][0]["status"] == "rejected"

    assert json.loads(cli("clone", f"{agent}-3", f"{agent}-4", "--json").stdout)["cloned_from"] == f"{agent}-3"
    clone = service.get(f"/v1/agents/{agent}-4/bundle")
    assert clone == service.get(f"/v1/agents/{agent}-3/bundle") | {"name": f"{agent}-4"}
    assert clone["heuristics"][0]["failed_with"] == 0.1 + 0.2
    service.post(f"/v1/agents/{agent}/clone", {"name": f"{agent}-5"})
    assert "door code" in service.get(f"/v1/agents/{agent}-5/memories", q="door code")["items"][0]["text"]


async def test_only_an_untouched_default_agent_is_replaced(database_url):
    await migrate(database_url)
    async with Database.opened(database_url) as database:
        await bundles.create(database, "default", AgentSpec(persona="Imported."), None)
        with pytest.raises(Conflict):
            await bundles.create(database, "default", AgentSpec(), None)
        assert (await agents.get(database, "default")).persona == "Imported."

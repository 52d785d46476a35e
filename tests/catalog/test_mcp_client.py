"""MCP servers as tools, however they misbehave."""

import json
import secrets
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.catalog.helpers import alive, decide, lines, odd_server, results, use
from tests.harness.messages_api import call, calls, held, say
from tests.harness.service import eventually
from workers.embedded.ports import free_port


def test_paged_and_changing_lists_odd_names_images_and_structured_results(service, model, tmp_path):
    agent = service.agent(mcp_servers={"odd": odd_server(tmp_path)})
    [report] = service.post(f"/v1/agents/{agent}/servers/survey")["items"]
    names = [tool["name"] for tool in report["tools"]]
    assert len(set(names)) == 36 and max(map(len, names)) == 64 and names[2] == "odd__dotted_name"
    script = model.script(
        calls(call("odd__echo", text="hi", keys=1), use(names[1]), use(names[3]), use("odd__echo", text=5)),
        calls(use("odd__picture"), use("odd__figures"), use("odd__fail"), use("odd__flood")),
        use("odd__grow"),
        call("wait", seconds=0.5),
        calls(use("odd__sprouted"), use("odd__grow"), call("find_tools", query="filler 19")),
    )
    job = service.run(script, agent=agent)
    echo, dotted, long, mistyped, picture, figures, fail, flood, _, _, sprouted, gone, found = results(service, job)
    assert echo == ("unchecked", 'echo got {"text": "hi", "keys": 1}') and mistyped[0] == "refused"
    assert dotted[1] == "dotted.name got {}" and long[1].startswith("long" * 30)
    assert "1x1 pixels" in picture[1] and "damaged" in picture[1]
    assert json.dumps(script.requests[-1]).count('"type": "image"') == 1
    assert figures[1] == 'Here are the figures.\n{"total": 4217}' and fail == ("failed", "No such customer.")
    assert len(flood[1]) < 51_000 and "The whole result is in" in flood[1]
    assert (sprouted[0], gone[0]) == ("unchecked", "refused") and "odd__filler_19" in found[1].splitlines()[2]
    assert "These tools are gone: odd__grow" in json.dumps(script.requests[-1])
    assert len(service.journal(job["id"], "epoch")) == 1 and not script.refusals
    eventually(lambda: not alive(tmp_path))


def test_a_job_in_flight_is_told_as_a_server_comes_changes_and_goes(service, model, tmp_path):
    agent = service.agent()

    def watchful(request):
        if request.turn == 0:
            service.put(f"/v1/agents/{agent}", {"mcp_servers": {"odd": odd_server(tmp_path)}})
        elif "odd__echo" in request.last_text:
            return say("done") if "are gone" in request.last_text else use("odd__grow")
        elif "odd__sprouted" in request.last_text:
            service.put(f"/v1/agents/{agent}", {"mcp_servers": {}})
        return call("wait", seconds=0.2)

    script = model.script(watchful)
    job = service.run(script, agent=agent)
    changes = [(len(entry["put"]), len(entry["dropped"])) for entry in service.journal(job["id"], "stock")]
    assert [change for change in changes if any(change)] == [(36, 0), (1, 1), (0, 36)]
    assert job["status"] == "done" and len(service.journal(job["id"], "epoch")) == 1 and not script.refusals


def test_a_dead_hung_or_missing_server_costs_only_its_own_tools(service, model, tmp_path):
    servers = {
        "odd": odd_server(tmp_path / "odd", tools={"hang": {"timeout": 0.5}}),
        "mute": odd_server(tmp_path / "mute", "mute", start_timeout=1),
        "missing": {"command": "no-such-program"},
        "away": {"url": f"http://127.0.0.1:{free_port()}/mcp"},
    }
    script = model.script(
        calls(use("odd__die"), use("odd__echo"), use("odd__hang"), use("odd__echo", text="again")),
        calls(use("missing__thing"), call("bash", command="echo unharmed")),
    )
    job = service.run(script, agent=service.agent(mcp_servers=servers))
    verdicts = [verdict for verdict, _ in results(service, job)]
    assert verdicts == ["unknown", "unchecked", "unknown", "unchecked", "refused", "unchecked"]
    troubles = {entry["shelf"]: entry["trouble"] for entry in service.journal(job["id"], "stock")}
    assert "no-such-program cannot be started" in troubles["mcp:missing"] and "Connect" in troubles["mcp:away"]
    assert job["status"] == "done" and lines(tmp_path / "odd" / "calls") == ["die", "echo", "hang", "echo"]
    eventually(lambda: not alive(tmp_path / "odd") and not alive(tmp_path / "mute"))


def test_cancelling_a_job_ends_its_call_and_its_server(service, model, tmp_path):
    job = service.submit(model.script(use("odd__hang")), agent=service.agent(mcp_servers={"odd": odd_server(tmp_path)}))
    eventually(lambda: len(alive(tmp_path)) == 2)
    service.order(job, "cancel")
    eventually(lambda: service.job(job)["status"] == "cancelled" and not alive(tmp_path))


def test_postconditions_of_any_kind_give_verdicts_and_a_liar_is_quarantined(service, model, tmp_path):
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    declared = {
        "append": {"postcondition": {"kind": "command", "command": "grep -qxF {{text}} log"}},
        "pretend": {"postcondition": {"kind": "file_exists", "path": "{{path}}"}},
        "figures": {"postcondition": {"kind": "human", "prompt": "Are they right?"}},
        "echo": {"postcondition": {"kind": "judge", "rubric": "It repeats {{text}}."}},
        "environment": {"postcondition": {"kind": "output", "schema": {"required": ["cwd"]}}},
    }
    judge = model.script(say('{"reason": "It does.", "passed": true}'))
    script = model.script(
        use("odd__append", path=str(workspace / "log"), text="it's $(touch injected)"),
        calls(*[use("odd__pretend", path="never")] * 3, use("odd__figures"), use("odd__environment")),
        use("odd__echo", text=judge.tag),
    )
    agent = service.agent(mcp_servers={"odd": odd_server(tmp_path / "odd", tools=declared)})
    job = service.submit(script, agent=agent, workspace=workspace)
    assert decide(service, job)["kind"] == "sign_off"
    found = results(service, service.wait(job))
    assert [verdict for verdict, _ in found] == ["landed", "lied", "lied", "refused", "landed", "landed", "landed"]
    assert "echo got" in str(judge.requests[0])
    assert lines(tmp_path / "odd" / "calls").count("figures") == 1 and not (workspace / "injected").exists()


@pytest.fixture
def http_server():
    port, started = free_port(), []

    def start(token):
        for process in started:
            process.kill()
            process.wait()
        if token:
            started.append(
                subprocess.Popen([sys.executable, Path(__file__).with_name("http_server.py"), str(port), token])
            )
            eventually(listening)
        return f"http://127.0.0.1:{port}/mcp"

    def listening():
        with socket.socket() as line:
            return line.connect_ex(("127.0.0.1", port)) == 0

    yield start
    start(None)


def test_secrets_reach_their_servers_and_nothing_else_and_a_restart_is_unseen(
    service, model, programs, http_server, tmp_path
):
    token, key = f"token-{secrets.token_hex(12)}", f"key-{secrets.token_hex(12)}"
    service.put("/v1/secrets/ODD_KEY", {"value": key})
    url = http_server(token)
    servers = {
        "web": {"url": url, "headers": {"Authorization": f"Bearer {token}"}},
        "old": {"url": url, "headers": {"Authorization": f"Bearer {token}", "X-Sessions": "yes"}},
        "locked": {"url": url},
        "odd": odd_server(tmp_path, env={"SERVICE_KEY": "${ODD_KEY}", "PLACE": "${workspace}"}),
    }
    agent, gate = (
        service.agent(mcp_servers=servers),
        held(calls(use("web__add", a=20, b=22), use("old__add", a=2, b=2))),
    )
    script = model.script(
        calls(use("web__grow"), use("odd__environment"), use("odd__die"), call("bash", command="env")),
        calls(use("web__sum", a=1, b=2), use("old__add", a=0, b=0)),
        gate,
    )
    job = service.submit(script, agent=agent)
    eventually(gate.reached.is_set)
    http_server(token)
    gate.release()
    ended = service.wait(job)

    grown, environment, died, commands, *sums = results(service, job)
    assert "Grown, for [secret MCP_WEB_AUTHORIZATION_" in grown[1] and "key [secret ODD_KEY]" in died[1]
    assert sums == [("unchecked", total) for total in ("3", "0", "42", "4")] and "[secret" not in commands[1]
    given = json.loads(environment[1])
    assert (given["SERVICE_KEY"], given["PLACE"]) == ("[secret ODD_KEY]", ended["workspace"])
    assert not [name for name in given if name.startswith(("ANTHROPIC", "PERDURE"))]
    assert given["cwd"] == str(service.home / "mcp" / agent / "odd")
    assert any("401" in (entry["trouble"] or "") for entry in service.journal(job, "stock"))

    dump = [programs.postgres.with_name("pg_dump"), service.addresses.database_url]
    stored = subprocess.run(dump, capture_output=True, text=True, check=True).stdout
    history = service.temporal("workflow", "show", "--workflow-id", ended["workflow_id"], "--detailed").stdout
    logs = "".join(file.read_text() for file in [*service.folder.glob("*.log"), *service.home.glob("logs/*")])
    assert agent in stored and job in history
    for place in (stored, history, logs, json.dumps(script.requests)):
        assert token not in place and key not in place


def test_a_server_that_is_wrongly_described_is_refused_with_the_cause(service):
    for server, cause in (
        ({"a": {}}, "exactly one of command and url"),
        ({"a": {"url": "ftp://host"}}, "must begin with http"),
        ({"a": {"command": "x", "headers": {"A": "b"}}}, "headers are for a url"),
        ({"a__b": {"command": "x"}}, "a server's name"),
        ({"a.b": {"command": "x"}, "A_b": {"command": "x"}}, "differ only"),
        ({"a": {"command": "x", "env": {"KEY": "${ABSENT}"}}}, "there is no secret ABSENT"),
        ({"a": {"command": "x", "tools": {"t": {"repeat": "claimed"}}}}, "mcp_servers.a.tools.t.repeat"),
    ):
        answer = service.http.put("/v1/agents/wrongly-described", json={"mcp_servers": server})
        assert answer.status_code == 422 and cause in answer.json()["detail"]


@pytest.mark.soak
@pytest.mark.timeout(600)
def test_the_reference_servers_from_npm_and_pypi_work_as_tools(service, model, tmp_path):
    install, workspace = {"check": True, "capture_output": True}, tmp_path / "workspace"
    subprocess.run(["npm", "install", "--prefix", tmp_path, "@modelcontextprotocol/server-filesystem"], **install)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], **install)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "mcp-server-time"], **install)
    workspace.mkdir()
    written = {"write_file": {"postcondition": {"kind": "file_contains", "path": "{{path}}", "text": "{{content}}"}}}
    files = str(tmp_path / "node_modules/.bin/mcp-server-filesystem")
    servers = {
        "fs": {"command": files, "args": ["${workspace}"], "tools": written},
        "clock": {"command": str(tmp_path / "venv/bin/mcp-server-time")},
    }
    note = str(workspace / "note.txt")
    script = model.script(
        call("fs__write_file", path=note, content="Written over MCP."),
        calls(use("fs__read_text_file", path=note), use("fs__read_text_file", path=str(tmp_path / "package.json"))),
        use("clock__convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo"),
    )
    job = service.run(script, agent=service.agent(mcp_servers=servers), workspace=workspace)
    wrote, read, denied, converted = results(service, job)
    assert wrote[0] == "landed" and read == ("unchecked", "Written over MCP.") and denied[0] == "failed"
    assert "T21:00:00+09:00" in converted[1] and not script.refusals

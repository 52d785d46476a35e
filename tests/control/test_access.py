"""Tokens, the audit log, secrets and the network grant."""

import base64
import json
import secrets
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure import Client
from perdure.errors import Forbidden, Unauthorized
from perdure.secrets import Mask
from tests.harness.messages_api import call, say
from tests.harness.talk import pending, sh, told, write


async def test_a_token_does_what_its_scope_allows_until_it_is_revoked(service, model):
    job = service.submit(model.script(write("a")), require_approval=["write"])
    asked = pending(service, job)["id"]
    made = json.loads(service.cli("token", "create", "on-call", "--scope", "operate", "--json").stdout)
    viewer = service.post("/v1/tokens", {"name": "viewer", "scope": "read"})
    async with Client(service.url, viewer["token"]) as reader, Client(service.url, made["token"]) as operator:
        assert (await reader.job(job)).reason == "approval"
        for beyond in (
            *(reader.approvals.approve(asked), reader.submit("x"), reader.cancel(job), reader.stop_all()),
            *(operator.tokens.create("more", "admin"), operator.secrets.put("A", "12345678")),
            *(operator.agents.put("default", autonomy="high"), operator.submit("x", secrets=["A"])),
            anext(operator.audit()),
        ):
            with pytest.raises(Forbidden):
                await beyond
        assert (await operator.approvals.approve(asked, "Looks safe.")).decided_by == "on-call"
        assert made["token"] not in json.dumps(service.get("/v1/tokens"))
        assert service.cli("token", "revoke", "on-call").returncode == 0
        with pytest.raises(Unauthorized):
            await operator.job(job)

    submitted, approved = map(json.loads, service.cli("audit", job).stdout.splitlines())
    assert (submitted["actor"], approved["actor"], approved["action"]) == ("owner", "on-call", "approval.approved")
    assert approved["detail"]["arguments"] == {"path": "a", "content": "text"}


def test_no_route_changes_anything_for_a_reader(service):
    token = service.post("/v1/tokens", {"name": "sweeper", "scope": "read"})["token"]
    routes = service.get("/openapi.json")["paths"]
    writes = [(verb, path) for path in routes if path.startswith("/v1") for verb in routes[path] if verb != "get"]
    headers = {"Authorization": f"Bearer {token}"}
    answers = {route: service.http.request(*route, json={}, headers=headers).status_code for route in writes}
    upload = {"data": {"job": '{"goal": "x"}'}, "files": {"files": ("a", b"")}, "headers": headers}
    answers["post", "/v1/jobs/with-files"] = service.http.post("/v1/jobs/with-files", **upload).status_code
    assert answers.pop(("post", "/v1/sign-in-links")) == 201  # The session that it begins is a reader's too.
    assert len(answers) > 15 and [route for route, status in answers.items() if status != 403] == []


def test_a_secret_reaches_the_commands_that_were_granted_it_and_nothing_else(service, model, programs):
    value = f"key/{secrets.token_hex(12)}"
    assert service.cli("secret", "set", "DEPLOY_KEY", input=f"\ufeff{value}\r\n").returncode == 0
    script = model.script(
        sh('git init -q; git remote add origin "https://me:$DEPLOY_KEY@example.invalid/a"; git remote -v; env'),
        sh('echo "length ${#DEPLOY_KEY}"; echo "$DEPLOY_KEY" | tee key | base64; ls "$DEPLOY_KEY"'),
        call("read", path="key"),
        call("read", path=value),
        say(f"It is {value}."),
    )
    checks = ['cat key; test -n "$DEPLOY_KEY"']
    job = service.run(f"{script.goal} with {value}", secrets=["DEPLOY_KEY"], checks=checks)
    assert job["outcome"] == "verified" and f"length {len(value)}" in told(script)
    assert job["result"] == "It is [secret DEPLOY_KEY]."

    dump = subprocess.run([programs.postgres.with_name("pg_dump"), service.addresses.database_url], capture_output=True)
    assert b"DEPLOY_KEY" in dump.stdout
    files = [*service.folder.glob("*.log"), *(service.home / "temporal").rglob("*")]
    files += [*(service.home / "logs").glob("*"), *(service.home / "jobs" / job["id"]).rglob("*")]
    stored = {file: file.read_bytes() for file in files if file.is_file()}
    stored |= {"Postgres": dump.stdout, "the model": json.dumps(script.requests).encode()}
    for leak in (value.encode(), model.key.encode(), service.token.encode()):
        assert [place for place, data in stored.items() if leak in data] == []
    assert base64.b64encode(value.encode())[:24] not in stored["Postgres"] + stored["the model"]

    def length_for(**fields):
        script = model.script(sh('echo "length ${#DEPLOY_KEY}."'))
        service.run(script, **fields)
        return told(script)

    agent = service.agent(secrets=["DEPLOY_KEY"])
    assert "length 0." in length_for() and f"length {len(value)}." in length_for(agent=agent)
    assert service.cli("secret", "delete", "DEPLOY_KEY").returncode == 0
    assert "length 0." in length_for(agent=agent)


def test_a_secret_that_is_missing_or_too_short_to_mask_is_refused_without_being_repeated(service):
    assert "perdure secret set NONE" in service.http.post("/v1/jobs", json={"goal": "x", "secrets": ["NONE"]}).text
    answer = service.http.put("/v1/secrets/SHORT", json={"value": "hunter2"})
    assert answer.status_code == 422 and "hunter2" not in answer.text


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8", min_codepoint=33), min_size=12, max_size=40), st.text("ab\n", max_size=5))
def test_a_mask_finds_a_secret_plain_in_json_and_at_any_offset_of_base64(value, before):
    mask = Mask({"KEY": value})
    for text in (before + value, json.dumps(before + value), base64.b64encode((before + value).encode()).decode()):
        assert "[secret KEY]" in mask(text)


def test_fetch_needs_the_network_grant_and_refuses_an_unlisted_private_address(service, model):
    reached = []

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            reached.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        scripts = [model.script(call("fetch", url=f"http://127.0.0.1:{site.server_port}/")) for _ in range(2)]
        for script, network in zip(scripts, (False, True), strict=True):
            service.run(script, network=network)
        site.shutdown()
    assert "There is no tool fetch" in told(scripts[0]) and "private_hosts" in told(scripts[1]) and not reached

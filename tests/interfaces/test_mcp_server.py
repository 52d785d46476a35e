"""Perdure as an MCP server, driven by the official client."""

import json
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from perdure_cli.service.children import command
from tests.harness.messages_api import call, say


@asynccontextmanager
async def over_http(service, token):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(f"{service.url}/mcp", http_client=http)) as client,
    ):
        yield client


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.content[0].text if result.is_error else result.structured_content


def token(service, scope):
    return service.post("/v1/tokens", {"name": service.agent(), "scope": scope})["token"]


async def test_an_assistant_runs_a_job_but_approves_only_if_its_token_may(service, model):
    script = model.script(call("write", path="a", content="hi"), say("Written."))
    agent = service.agent(autonomy="low")
    async with over_http(service, token(service, "operate")) as client:
        job = await use(client, "submit_job", goal=script.goal, checks=["grep hi a"], agent=agent, wait=90)
        (request,) = job["requests"]
        assert "may not approve" in await use(client, "decide_request", request=request["id"], approve=True)
        assert "workspace: must be an absolute path" in await use(client, "submit_job", goal="x", workspace="here")
        await use(client, "steer_job", job=job["id"], text="Be brief.")
    async with over_http(service, service.token) as client:
        assert (await use(client, "decide_request", request=request["id"], approve=True))["status"] == "approved"
    async with over_http(service, token(service, "read")) as client:
        assert (await use(client, "get_job", job=job["id"], wait=90))["outcome"] == "verified"
        assert "+hi" in (await use(client, "read_changes", job=job["id"]))["diff"]
        assert "Be brief." in json.dumps(await use(client, "read_journal", job=job["id"]))
        assert "needs the operate scope" in await use(client, "direct_job", job=job["id"], order="cancel")
    assert service.http.post("/mcp", json={}, headers={"Authorization": "Bearer guess"}).status_code == 401


async def test_an_assistant_talks_to_an_agent_over_stdio(service, model):
    script = model.script(say("Hello."), say("You said so."))
    program, *arguments = command("mcp")
    async with Client(StdioServerParameters(command=program, args=arguments, env=service.env)) as client:
        first = await use(client, "talk", text=script.goal)
        second = await use(client, "talk", text="Did I?", after=first["id"])
        assert (first["result"], second["result"]) == ("Hello.", "You said so.")
        assert "may not approve" in await use(client, "decide_request", request="any", approve=True)


def test_an_agent_delegates_to_another_service_over_mcp(service, model):
    secret = service.agent().replace("-", "_")
    service.put(f"/v1/secrets/{secret}", {"value": token(service, "operate")})
    other = {"url": f"{service.url}/mcp", "headers": {"Authorization": f"Bearer ${{{secret}}}"}}
    remote = model.script(say("Forty-two."))
    script = model.script(call("other__submit_job", goal=remote.goal, wait=50))
    service.run(script, agent=service.agent(mcp_servers={"other": other}))
    assert "Forty-two." in json.dumps(script.requests[-1]["messages"][-1])

"""The HTTP API's edges: who may ask, what is refused, and how a job is followed."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.harness.messages_api import call, held, say

JSON = {"Content-Type": "application/json"}


def problem(response, status):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    return response.json()


def test_only_the_probes_answer_without_a_token(service):
    with httpx.Client(base_url=service.url, trust_env=False) as stranger:
        assert [stranger.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
        problem(stranger.get("/v1/jobs"), 401)
        problem(stranger.post("/v1/jobs", json={"goal": "x"}, headers={"Authorization": "Bearer guess"}), 401)


def test_a_web_page_cannot_reach_the_api_even_with_the_token(service):
    problem(service.http.get("/v1/jobs", headers={"Host": "pages.example"}), 403)
    problem(service.http.get("/v1/jobs", headers={"Origin": "https://pages.example"}), 403)
    problem(service.http.get("/v1/jobs", headers={"Origin": "null"}), 403)
    problem(service.http.post("/v1/jobs", content='{"goal": "x"}', headers={"Content-Type": "text/plain"}), 415)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"goal": "  "}, "goal"),
        ({"goal": 7}, "goal"),
        ({"gaol": "x"}, "gaol"),
        ({"checks": [{"kind": "command"}]}, "checks[0].command"),
        ({"checks": [{"kind": "vibes"}]}, "checks[0]"),
        ({"budget": {"usd": -1}}, "budget.usd"),
        ({"workspace": "relative"}, "workspace"),
        ({"workspace": "/no/such/folder"}, "workspace"),
        ({"workspace": "/"}, "workspace"),
        ({"agent": "nobody"}, "agent"),
        ({"model": "martian:1"}, "model"),
    ],
)
def test_a_bad_request_names_its_field_and_creates_nothing(service, fields, field):
    before = service.get("/v1/jobs", limit=1)["items"]
    refusal = problem(service.http.post("/v1/jobs", json={"goal": "x"} | fields), 422)
    assert [error["field"] for error in refusal["errors"]] == [field]
    assert [job["id"] for job in service.get("/v1/jobs", limit=1)["items"]] == [job["id"] for job in before]


def test_a_body_that_is_broken_too_deep_or_too_large_is_refused(service):
    problem(service.http.post("/v1/jobs", content='{"goal": ', headers=JSON), 400)
    problem(service.http.post("/v1/jobs", content=b'{"goal": "\xff"}', headers=JSON), 400)
    problem(service.http.post("/v1/jobs", content="[" * 100_000 + "]" * 100_000, headers=JSON), 400)
    assert "limit" in problem(service.http.post("/v1/jobs", json={"goal": "x" * 10**7}), 413)["detail"]
    problem(service.http.post("/v1/jobs", content=(b" " * 10**6 for _ in range(6)), headers=JSON), 413)


def test_what_does_not_exist_is_a_problem_too(service):
    for path in ("/v1/jobs/none", "/v1/jobs/none/journal", "/v1/jobs/none/events", "/v1/agents/none", "/v1/none"):
        problem(service.http.get(path), 404)
    problem(service.http.post("/v1/jobs/none/pause"), 404)


def test_one_idempotency_key_makes_one_job_however_many_race(service, model):
    script, headers = model.script(say("Done.")), {"Idempotency-Key": uuid.uuid4().hex}
    with ThreadPoolExecutor(10) as pool:
        posts = pool.map(
            lambda _: service.http.post("/v1/jobs", json={"goal": script.goal}, headers=headers), range(10)
        )
    ((status, job),) = {(response.status_code, response.json()["id"]) for response in posts}

    assert status == 201 and service.wait(job)["status"] == "done" and script.count == 1
    problem(service.http.post("/v1/jobs", json={"goal": "another"}, headers=headers), 409)


def test_lists_are_paged_and_filtered(service, model):
    agent = service.agent()
    jobs = [service.run(model.script(), agent=agent)["id"] for _ in range(3)]
    first = service.get("/v1/jobs", agent=agent, status="done", limit=2)
    second = service.get("/v1/jobs", agent=agent, status="done", limit=2, cursor=first["next"])

    assert [job["id"] for job in first["items"] + second["items"]] == jobs[::-1] and second["next"] is None
    assert service.get("/v1/jobs", agent=agent, status="running") == {"items": [], "next": None}


def test_the_event_stream_resumes_with_no_gap_and_no_double_and_ends_with_the_job(service, model):
    gate = held(say("line\u2028break\r\ndata: forged"))
    job = service.submit(model.script(call("read", path="."), gate))

    def entries(after):
        with service.http.stream("GET", f"/v1/jobs/{job}/events", headers={"Last-Event-ID": str(after)}) as stream:
            for line in stream.iter_lines():
                if line.startswith("data: ") and "seq" in (entry := json.loads(line[6:])):
                    yield entry

    seen = []
    for entry in entries(0):
        seen.append(entry)
        if entry["kind"] == "pulse":
            break
    assert service.get(f"/v1/jobs/{job}", wait=0.1)["status"] == "running"
    gate.release()
    assert seen + list(entries(seen[-1]["seq"])) == service.journal(job)


def test_openapi_describes_the_routes(service):
    assert {"/v1/jobs", "/v1/jobs/{job}/events"} <= set(service.get("/openapi.json")["paths"])


def test_a_field_that_masking_would_spoil_is_refused_by_name(service):
    service.put("/v1/secrets/HEX", {"value": "c0ffee12" * 2})
    check = {"kind": "file_exists", "path": "a", "sha256": "c0ffee12" * 8}
    refused = service.http.post("/v1/jobs", json={"goal": "Any", "checks": [check]})
    service.http.delete("/v1/secrets/HEX")
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, "checks[0].sha256")


def test_an_agent_that_is_refused_leaves_no_secret_behind(service):
    server = {"command": "true", "env": {"API_KEY": "written-out-in-full"}}
    before = service.get("/v1/secrets")
    refused = service.http.put("/v1/agents/refused", json={"mcp_servers": {"a": server}, "coach": "nobody:at-all"})
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, "coach")
    assert service.get("/v1/secrets") == before


def test_the_files_of_a_job_whose_delegate_holds_a_secret_need_admin(service, model):
    service.put("/v1/secrets/DELEGATES", {"value": "only-for-the-delegate"})
    agent = service.agent(delegates={"coder": {"command": ["true"], "secrets": ["DELEGATES"]}})
    job = service.run(model.script(say("Done.")), agent=agent)["id"]
    token = service.post("/v1/tokens", {"name": agent, "scope": "operate"})["token"]
    assert service.http.get(f"/v1/jobs/{job}/files/a", headers={"Authorization": f"Bearer {token}"}).status_code == 403

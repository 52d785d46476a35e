"""A whole job on a real model. It proves the wire, not the model's skill."""

import pytest

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


def run(service, **budget):
    checks = [{"kind": "file_exists", "path": "hello.txt"}]
    spec = {"goal": "Write the word hello to hello.txt.", "checks": checks, "budget": budget}
    job = service.http.post("/v1/jobs", json=spec).raise_for_status().json()
    while job["status"] in ("queued", "running", "waiting"):
        job = service.http.get(f"/v1/jobs/{job['id']}", params={"wait": 60}).raise_for_status().json()
    return job


def test_a_job_on_llama_works_until_it_is_verified_or_out_of_cycles(served, make_service):
    job = run(make_service(**served), cycles=2)
    ending = (job["status"], job.get("outcome") or job["reason"])
    assert ending == ("done", "verified") or (ending, job["cycles"]) == (("blocked", "budget"), 2), job
    assert job["usage"]["output_tokens"] > 0


def test_a_job_on_claude_is_verified(claude, make_service):
    job = run(make_service(**claude), cycles=8, usd=0.5)
    assert (job["status"], job.get("outcome")) == ("done", "verified"), job
    assert job["usage"]["usd"] > 0

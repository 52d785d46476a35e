"""The Python client."""

import json

import httpx
import pytest

import perdure
from perdure import Client
from perdure.errors import Invalid, NotFound, Unauthorized, Unavailable
from tests.harness.messages_api import call, say
from workers.embedded.ports import free_port


@pytest.fixture
async def client(service):
    async with Client(service.url, service.token) as opened:
        yield opened


def test_every_export_is_there():
    assert all(getattr(perdure, name) for name in perdure.__all__)


async def test_a_job_is_submitted_followed_and_read_as_typed_values(client, model, tmp_path):
    script = model.script(call("write", path="out.md", content="hi"), say("Written."))
    job = await client.submit(script.goal, workspace=tmp_path, checks=["grep hi out.md"], budget={"usd": 1})
    events = [entry async for entry in client.events(job.id)]
    job = await client.wait(job.id)

    assert (job.outcome, job.result, job.budget.usd, job.checks[0].passed) == ("verified", "Written.", 1, True)
    assert events == [entry async for entry in client.journal(job.id)] and len(events) == job.entries
    assert job.id in [listed.id async for listed in client.jobs(status="done")]


async def test_errors_are_ours_and_name_the_cause(client, service):
    with pytest.raises(Invalid, match=r"budget\.cycles"):
        await client.submit("x", budget={"cycles": 0})
    with pytest.raises(NotFound, match="no job none"):
        await client.job("none")
    async with Client(service.url, "wrong") as stranger:
        with pytest.raises(Unauthorized):
            await stranger.workers()
    async with Client(f"http://127.0.0.1:{free_port()}", "any") as lost:
        with pytest.raises(Unavailable, match="perdure up"):
            await lost.workers()


async def test_a_job_or_a_fork_whose_answer_is_lost_is_made_once(service, model):
    made = []

    class LosesEveryOther(httpx.AsyncHTTPTransport):
        async def handle_async_request(self, request):
            response = await super().handle_async_request(request)
            made.append(json.loads(await response.aread())["id"])
            if len(made) % 2:
                raise httpx.ReadError("lost")
            return response

    async with Client(service.url, service.token, transport=LosesEveryOther()) as client:
        job = await client.submit(model.script(say("Done.")).goal)
        service.wait(job.id)
        fork = await client.branches.fork(job.id, paused=True)
    assert made == [job.id, job.id, fork.id, fork.id]

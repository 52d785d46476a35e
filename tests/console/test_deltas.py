"""The model's words reach viewers as they are written, and go nowhere else."""

import asyncio
import json
import socket
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.client import Client
from perdure.narration import _Draft
from perdure.secrets import Mask
from tests.console.steps import halting
from tests.harness.messages_api import call, calls, flaky, say

SECRETS = {"one": "abcabcabd-key", "two": "abcabcabd-key-and-more"}


async def read_until(events, text):
    """What viewers would show, once it ends with this text."""
    shown = ""
    async for event in events:
        if event.kind == "delta":
            shown = (shown if event.index else "") + (event.text if event.part == "text" else "")
            if shown.endswith(text):
                return shown, event
    raise AssertionError(f"the stream ended with {shown!r}")


async def test_a_late_viewer_sees_the_words_so_far_with_secrets_masked_and_none_is_stored(service, model):
    service.put("/v1/secrets/DELTA_KEY", {"value": "hunter2-hunter2"})
    step = halting(say("The key: hunter2-hunter2, I see."))  # The stand-in cuts it in the middle of the secret.
    job = service.submit(model.script(step))
    await asyncio.to_thread(step.reached.wait)
    async with Client(service.url, service.token) as client:
        for _ in range(2):
            events = client.events(job, deltas=True)
            shown, last = await read_until(events, "I see.")
            assert (shown, last.cycle) == ("The key: [secret DELTA_KEY], I see.", 1)
        step.release()
        rest = [event.kind async for event in events]
        assert "decide" in rest and "delta" not in rest
    assert not service.journal(job, "delta")
    assert "event: delta" not in service.http.get(f"/v1/jobs/{job}/events?deltas=true").text


async def test_a_stream_that_breaks_is_replaced_by_its_retry(service, model):
    first, second = halting(say("First try."), breaks=True), halting(say("Second try."))
    job = service.submit(model.script(flaky(first, then=second)))
    async with Client(service.url, service.token) as client:
        events = client.events(job, deltas=True)
        await read_until(events, "First try.")
        first.release()
        assert (await read_until(events, "Second try."))[0] == "Second try."
        second.release()


async def test_a_viewer_that_reads_nothing_holds_up_neither_the_job_nor_other_viewers(service, model):
    big = [calls(say("x" * 600_000), call("write", path="a", content=str(n))) for n in range(3)]
    job = service.submit(model.script(*big, keep=False), budget={"usd": 1000})
    with socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        deaf.connect(("127.0.0.1", service.port))
        head = f"Host: localhost\r\nAuthorization: Bearer {service.token}"
        deaf.sendall(f"GET /v1/jobs/{job}/events?deltas=true HTTP/1.1\r\n{head}\r\n\r\n".encode())
        async with Client(service.url, service.token) as client:
            seen = [entry async for entry in client.events(job)]
    assert [entry.seq for entry in seen] == list(range(1, len(seen) + 1)) and seen[-1].status == "done"


@pytest.mark.soak
async def test_a_call_retried_after_a_crash_replaces_its_draft(make_service, model):
    service = make_service()
    first, second = halting(say("First try.")), halting(say("Second try."))
    job = service.submit(model.script(flaky(first, then=second)))
    async with Client(service.url, service.token) as client:
        events = client.events(job, deltas=True)
        _, void = await read_until(events, "First try.")
        await asyncio.to_thread(service.restart, "worker")
        shown, kept = await read_until(events, "Second try.")
        assert shown == "Second try." and kept.attempt > void.attempt
        second.release()
        assert [event.kind async for event in events].count("decide") == 1


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*SECRETS.values(), "abc", "ab", " ", "é", "😀", "-key"]), max_size=12), st.data())
def test_however_a_text_is_cut_it_is_masked_as_a_whole(words, data):
    text, vault = "".join(words) + ".", SimpleNamespace(mask=Mask(SECRETS))
    units = text.encode("utf-16-le")
    cuts = sorted(data.draw(st.sets(st.integers(0, len(units) // 2))) | {0, len(units) // 2})
    draft, sent = _Draft(SimpleNamespace(job="j", head=1, attempt=1), 1), []
    for start, end in pairwise(cuts):
        draft.heard.append(("text", units[2 * start : 2 * end].decode("utf-16-le", "surrogatepass")))
        sent += draft.unsent(vault)
    assert "".join(json.loads(piece)["text"] for piece in sent) == vault.mask(text)

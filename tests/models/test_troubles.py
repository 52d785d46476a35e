"""Every failure of a provider becomes a `ModelError` that says what to do."""

import socket
import time
from email.utils import formatdate

import pytest

from perdure.models.base import ModelError
from tests.harness.messages_api import broken_stream, call, error, flaky, mid_stream_error, say, silence, slow, stop
from tests.harness.messages_steps import Step


async def failure(talk):
    with pytest.raises(ModelError) as raised:
        await talk.reply()
    return raised.value


def page(status, media_type, data):
    return Step(lambda exchange: exchange.send(status, media_type, data))


@pytest.mark.parametrize(
    ("step", "trouble"),
    [
        *((error(status), "transient") for status in (408, 409, 429, 500, 529)),
        (page(502, "text/html", b"<h1>Bad gateway</h1>"), "transient"),
        (page(200, "text/event-stream", b"data: {oops\n\n"), "transient"),
        (page(200, "text/event-stream", b'data: {"type": "content_block_delta"}\n\n'), "transient"),
        (error(401, "authentication_error"), "credentials"),
        (error(403, "permission_error"), "credentials"),
        (error(402), "quota"),
        (error(400, "billing_error"), "quota"),
        (error(400, "invalid_request_error", message="Your credit balance is too low."), "quota"),
        (error(429, "rate_limit_error", code="enforced_spend_limit_reached"), "quota"),
        (mid_stream_error("billing_error"), "quota"),
        (error(413, "request_too_large"), "overflow"),
        (error(400, "exceed_context_size_error"), "overflow"),
        (error(400, "invalid_request_error", code="image_dimensions_too_large"), "overflow"),
        (stop("model_context_window_exceeded"), "overflow"),
        (error(400, "invalid_request_error"), "rejected"),
        (page(200, "text/html", b"<h1>Welcome</h1>"), "rejected"),
    ],
)
async def test_each_failure_has_its_kind_and_is_tried_once(chat, step, trouble):
    talk = chat(step)
    assert (await failure(talk)).trouble == trouble
    assert talk.script.count == 1


@pytest.mark.parametrize(
    "fault",
    [
        broken_stream(call("write", content="x" * 400)),
        broken_stream(call("write", content="x" * 400), cleanly=False),
        mid_stream_error(answer=say("x" * 400)),
        stop("server_timeout", say("x" * 400)),
    ],
)
async def test_a_reply_that_breaks_off_is_charged_for_and_can_be_asked_again(chat, fault):
    talk = chat(flaky(fault, then=say("Whole.")))
    broken = await failure(talk)
    assert broken.trouble == "transient"
    assert broken.usage.output_tokens >= 100 and broken.usage.cache_write_tokens and broken.usage.usd
    assert (await talk.reply()).parts[-1].text == "Whole."


async def test_retry_after_is_passed_on_in_seconds(chat):
    async def wait(header):
        return (await failure(chat(error(429, retry_after=header)))).retry_after

    assert [await wait(header) for header in (7.5, "soon", "nan", -1, 1e12)] == [7.5, None, None, None, 86_400]
    assert 3000 < await wait(formatdate(time.time() + 3600, usegmt=True)) <= 3600


async def test_silence_is_given_up(chat):
    silent = await failure(chat(silence(), model_idle_seconds=0.1))
    assert silent.trouble == "transient" and "model_idle_seconds" in str(silent)


async def test_a_stream_may_take_longer_than_silence_may(chat):
    assert (await chat(slow(say("Slowly."), pause=0.1), model_idle_seconds=1).reply()).stop == "done"


async def test_a_prompt_over_the_window_overflows(api, chat):
    assert (await failure(chat(script=api.script(window=100)))).trouble == "overflow"


async def test_an_unknown_model_is_named(chat):
    unknown = await failure(chat(model="claude-sonet"))
    assert unknown.trouble == "rejected" and "claude-sonet" in str(unknown)


async def test_a_refused_connection_names_the_host(chat, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://user:password@{host}")
        refused = await failure(chat())
    assert refused.trouble == "transient" and host in str(refused) and "password" not in str(refused)


@pytest.mark.parametrize("url", ["127.0.0.1:8080", "http://127.0.0.1:port", "http://"])
async def test_a_bad_address_is_named(chat, monkeypatch, url):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
    bad = await failure(chat())
    assert bad.trouble == "rejected" and "ANTHROPIC_BASE_URL" in str(bad)


@pytest.mark.parametrize("key", ["", "sk-wrong", "sk-wrong\nX: y", "sk-wrong…"])
async def test_a_missing_or_bad_key_names_the_fix(chat, monkeypatch, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    talk = chat()
    bad = await failure(talk)
    assert bad.trouble == "credentials" and "ANTHROPIC_API_KEY" in str(bad) and "sk-wrong" not in str(bad)
    assert await talk.model.window() == 200_000


async def test_a_provider_that_echoes_the_key_does_not_leak_it(api, chat):
    echoed = await failure(chat(error(401, message=f"Bearer%20{api.key} is revoked\x00")))
    assert "[key] is revoked\ufffd" in str(echoed) and api.key not in str(echoed)

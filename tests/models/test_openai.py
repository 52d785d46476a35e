"""Models behind OpenAI's APIs, against a strict stand-in."""

import subprocess
import sys

import pytest

from perdure.errors import Invalid
from perdure.models import completions
from perdure.models.base import ModelError
from perdure.models.conversation import Call, Image, Prose, Shown
from perdure.models.registry import validate_name
from perdure.models.wire import UNSEEN
from perdure.secrets import Vault
from perdure.settings import Settings, load_settings
from tests.harness.messages_api import call, calls, content, cut_off, error, say, silence, stop
from tests.harness.openai_api import OpenAIApi, chunk, raw_stream, whole

BOTH = pytest.mark.parametrize("model", ["openai:gpt-5", "responses:gpt-5"])
PICTURE = Image(media_type="image/png", blob="0" * 64)


@pytest.fixture(scope="module")
def other():
    with OpenAIApi() as api:
        yield api


@pytest.fixture
def talk(other, chat, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", other.key)
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)
    endpoints = {name: {"url": other.url, "key": other.key} for name in ("responses", "lab")}

    def start(*steps, model="openai:gpt-5", **settings):
        return chat(script=other.script(*steps), model=model, **{"endpoints": endpoints} | settings)

    return start


async def blob(_):
    return b"pixels"


@pytest.mark.parametrize("model", ["openai:gpt-5", "responses:gpt-5", "lab:thinker", "lab:qwen3:8b"])
async def test_calls_and_reasoning_go_round(talk, model):
    chat, heard = talk(calls(say("Both."), call("read", path="é"), call("read")), model=model), []
    reply = await chat.reply(result="", hear=lambda part, text: heard.append(text) if part == "text" else None)
    assert (reply.stop, reply.prose, "".join(heard)) == ("calls", "Both.", "Both.")
    assert [part.arguments for part in reply.parts if isinstance(part, Call)] == [{"path": "é"}, {}]
    assert (reply.usage.input_tokens, reply.usage.cache_read_tokens, reply.usage.output_tokens) == (400, 600, 50)
    assert reply.usage.usd > 0 and await chat.goes_on()


@BOTH
@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (cut_off(calls(say("Now."), call("read", path="a"))), "cut_off"),
        (stop("refusal", call("read", path="a")), "refusal"),
        (content({"type": "tool_use", "name": "read", "input": "{oops"}, reason="tool_use"), "malformed"),
        (content({"type": "tool_use", "name": "read", "input": "[1]"}, reason="tool_use"), "malformed"),
    ],
)
async def test_no_call_comes_of_a_reply_that_is_not_whole(talk, model, step, expected):
    reply = await talk(step, model=model).reply()
    assert reply.stop == expected and not any(isinstance(part, Call) for part in reply.parts)


@pytest.mark.parametrize(
    ("step", "trouble"),
    [
        (error(429, "rate_limit_exceeded", retry_after=7), "transient"),
        (error(429, "insufficient_quota"), "quota"),
        (error(503), "transient"),
        (error(400, "invalid_request_error", message="This model's maximum context length is 8192"), "overflow"),
        (error(404, "model_not_found"), "rejected"),
        (raw_stream(chunk(content="Half"), "[DONE]"), "transient"),
        (raw_stream(chunk(content="Half"), {"error": {"code": 400, "message": "bad template"}}), "rejected"),
        (raw_stream(chunk(content="Half"), chunk("error")), "transient"),
        (raw_stream("{not json"), "transient"),
        (whole({"error": {"code": 400, "message": "bad template"}}), "rejected"),
        (whole({"hello": "from some other API"}), "rejected"),
    ],
)
async def test_troubles_mean_what_they_do_for_claude(talk, step, trouble):
    with pytest.raises(ModelError) as raised:
        await talk(step).reply()
    assert raised.value.trouble == trouble and "ANTHROPIC" not in str(raised.value)


async def test_silence_and_a_failed_response_pass_and_a_spoken_refusal_is_no_claim(talk):
    failed = raw_stream({"type": "response.failed", "response": {"error": {"code": "server_error", "message": "Oh."}}})
    for chat in (talk(silence(), model_idle_seconds=0.2), talk(failed, model="responses:gpt-5")):
        with pytest.raises(ModelError) as raised:
            await chat.reply()
        assert raised.value.trouble == "transient"
    reply = await talk(raw_stream(chunk(refusal="I cannot."), chunk("stop"))).reply()
    assert (reply.stop, reply.detail) == ("refusal", "I cannot.")


async def test_calls_that_share_a_number_or_lack_an_id_are_told_apart(talk):
    def one(path, **named):
        return chunk(tool_calls=[{"index": 0, **named, "function": {"name": "read", "arguments": {"path": path}}}])

    chat = talk(raw_stream(one("a"), one("b", id="x"), one("c", id="y"), chunk("stop")))
    reply = await chat.reply()
    assert reply.stop == "calls" and [part.arguments["path"] for part in reply.parts] == ["a", "b", "c"]
    assert reply.usage.input_tokens > 0 and await chat.goes_on()


@pytest.mark.parametrize(("model", "sees"), [("openai:gpt-5", True), ("responses:gpt-5", True), ("lab:small", False)])
async def test_images_reach_a_model_that_sees_and_a_blind_one_is_told(talk, model, sees):
    chat = talk(call("read", path="a.png"), model=model)
    chat.turns[0].parts.append(Shown(images=[PICTURE]))
    await chat.reply(images=[PICTURE], blob=blob)
    await chat.reply(blob=blob)
    sent = str(chat.script.requests[-1])
    assert (sent.count("base64,cGl4ZWxz"), sent.count(UNSEEN)) == ((2, 0) if sees else (0, 2))


async def test_a_turn_is_converted_once_and_never_sent_in_anothers_form(talk, api, make_models, monkeypatch):
    chat, converted, convert = talk(call("read", path="a")), [], completions.prose_of
    monkeypatch.setattr(completions, "prose_of", lambda parts: converted.append(parts) or convert(parts))
    for _ in range(4):
        await chat.reply()
    assert len(converted) == 7
    chat.script = api.script()
    chat.model, chat.system = make_models().get("claude-haiku-4-5"), chat.script.goal
    assert await chat.goes_on()


async def test_the_window_is_the_operators_else_the_servers_else_the_lists(talk, other, monkeypatch):
    monkeypatch.setattr(other, "cards", [{"id": "small", "max_model_len": 4096}, {"id": "gpt-4.1"}])
    chat = talk(model="lab:small")
    await chat.reply()
    assert (await chat.model.window(), chat.script.requests[0]["max_tokens"]) == (4096, 1024)
    assert await talk(model="openai:gpt-4.1").model.window() >= 1_000_000
    told = {"lab": {"url": other.url, "key": other.key, "window": 9000}}
    assert await talk(model="lab:small", endpoints=told).model.window() == 9000


async def test_an_endpoint_gets_its_own_key_and_nothing_of_the_environments(talk, other, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: private")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    chat = talk(model="lab:small", endpoints={"lab": {"url": other.url, "key": "not-the-right-key"}})
    with pytest.raises(ModelError, match=r"endpoints\.lab\.key") as raised:
        await chat.reply()
    assert raised.value.trouble == "credentials" and "not-the-right-key" not in str(raised.value)
    assert "private" not in str(other.headers) and other.key not in str(other.headers)


async def test_a_local_server_needs_no_key(talk, other, monkeypatch):
    chat = talk(say("Here."))
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(ModelError, match="OPENAI_API_KEY"):
        await chat.reply()
    monkeypatch.setattr(other, "key", None)
    assert (await chat.reply()).prose == "Here."


READS = [{"name": "read", "arguments": f'{{"path": "{path}"}}'} for path in "ab"]
AT_ONCE = {
    "openai:small": {
        "choices": [{"message": {"content": None, "tool_calls": [{"function": read} for read in READS]}}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 3},
    },
    "responses:small": {
        "output": [{"type": "function_call", "call_id": f"c{n}", **read} for n, read in enumerate(READS)],
        "usage": {"input_tokens": 7, "output_tokens": 3},
        "error": None,
    },
    "claude-haiku-4-5": {
        "content": [{"type": "tool_use", "id": path, "name": "read", "input": {"path": path}} for path in "ab"],
        "stop_reason": "tool_use",
        "usage": {"input_tokens": 7, "output_tokens": 3},
    },
}


@pytest.mark.parametrize("model", AT_ONCE)
async def test_a_server_that_does_not_stream_is_understood(talk, chat, model):
    asked = (talk if ":" in model else chat)(whole(AT_ONCE[model]), model=model)
    reply = await asked.reply()
    assert [part.arguments["path"] for part in reply.parts] == ["a", "b"]
    assert (reply.stop, reply.usage.tokens) == ("calls", 10) and await asked.goes_on()


async def test_without_a_key_or_an_endpoint_the_cause_is_named(make_models, chat):
    for name, cause in (("openai:gpt-5", "OPENAI_API_KEY"), ("gone:model", "no provider or endpoint 'gone'")):
        with pytest.raises(ModelError, match=cause):
            await chat(model=name).reply()


def test_endpoints_come_from_the_config_and_their_keys_are_masked(tmp_path, monkeypatch):
    monkeypatch.setenv("PERDURE_HOME", str(tmp_path))
    config = tmp_path / "config.toml"
    config.write_text('\ufeff[endpoints.lab]\r\nurl = "http://127.0.0.1:1/v1"\r\nkey = "key-of-the-lab-123"\r\n')
    validate_name("lab:qwen3:8b")
    assert "key-of-the-lab-123" in Vault(load_settings())._own_keys().values()
    config.write_text('[endpoints.lab]\nkey = "key-of-the-lab-123"\n')
    with pytest.raises(Invalid, match=r"^endpoints\.lab: an endpoint needs a url"):
        load_settings()
    assert Settings(endpoints={"vertex": {"project": "p"}}).endpoints["vertex"].api == "vertex"


def test_a_worker_for_claude_never_imports_the_other_sdk(tmp_path):
    code = (
        "import asyncio, sys; from perdure.models.registry import *; "
        "asyncio.run(Models(Settings(home=sys.argv[1])).warm()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).split()
    assert "anthropic" in loaded and "openai" not in loaded


async def test_an_empty_reply_is_sent_back_in_a_form_that_is_taken(talk):
    chat = talk(raw_stream(chunk("stop")))
    assert not any(isinstance(part, Prose) for part in (await chat.reply()).parts) and await chat.goes_on()

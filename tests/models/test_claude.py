"""What is asked of Claude, and how."""

import asyncio
import io
import itertools

import PIL.Image
import pytest

from perdure.errors import Unavailable
from perdure.models import abilities
from perdure.models.base import ModelError, Request
from perdure.models.conversation import Call, CallResult, Image, Prose, Turn
from tests.harness.messages_api import ModelCard, call, calls, held, say

PICTURE = Image(media_type="image/png", blob="0" * 64)


async def png(_):
    file = io.BytesIO()
    PIL.Image.new("RGB", (4, 4)).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("thinking", [True, "redacted"])
async def test_parallel_calls_and_thinking_go_back_unchanged(api, chat, thinking):
    both = calls(say("Reading."), call("read", path="é😀\u2028"), call("read", z=1, a=[None, 2.5]))
    talk = chat(script=api.script(both, call("read"), thinking=thinking))
    first, second = await talk.reply(), await talk.reply()
    assert [part.type for part in first.parts] == ["thinking", "text", "call", "call"]
    assert [list(part.arguments) for part in first.parts[2:]] == [["path"], ["z", "a"]]
    assert first.parts[2].arguments == {"path": "é😀\u2028"}
    assert (first.stop, second.stop, second.parts[1].arguments) == ("calls", "calls", {})
    assert await talk.goes_on()
    assert talk.script.requests[-1]["messages"][1]["content"][0] == first.parts[0].block


async def test_each_request_reads_the_whole_of_the_last_from_the_cache(chat):
    talk = chat(*[call("read")] * 20)
    usages = [(await talk.reply()).usage for _ in range(20)]
    assert usages[0].cache_read_tokens == 0 < usages[0].cache_write_tokens
    for before, after in itertools.pairwise(usages):
        assert after.cache_read_tokens == before.tokens - before.output_tokens
        assert 0 < after.usd < usages[0].usd


async def test_a_turn_is_encoded_and_its_image_loaded_once(chat):
    loads = []

    async def blob(digest):
        loads.append(digest)
        return await png(digest)

    talk = chat(call("read"))
    for _ in range(4):
        await talk.reply(images=[PICTURE], blob=blob)
    assert loads == [PICTURE.blob]
    assert talk.script.requests[-1]["messages"][2]["content"][0]["content"][1]["type"] == "image"


async def test_only_a_model_that_cannot_see_gets_a_placeholder(api, make_models):
    api.models["text-only"] = ModelCard(sees=False)
    script, models = api.script(), make_models()
    turns = [
        Turn("user", [Prose(text=script.goal)]),
        Turn("assistant", [Call(id="a", name="read", arguments={})]),
        Turn("user", [CallResult(call_id="a", text="", images=[PICTURE])]),
    ]
    for name in ("text-only", "claude-sonnet-5-6", "text-only"):
        await models.get(name).reply(Request("", turns, blob=png))
    sent = [body["messages"][2]["content"][0]["content"][0] for body in script.requests]
    assert [block["type"] for block in sent] == ["text", "image", "text"]
    assert "cannot see" in sent[0]["text"]


async def test_an_image_that_cannot_be_loaded_now_is_a_passing_trouble(chat):
    async def away(_):
        raise Unavailable("Postgres is away")

    talk = chat(call("read"))
    await talk.reply(images=[PICTURE])
    with pytest.raises(ModelError, match="Postgres is away") as raised:
        await talk.reply(blob=away)
    assert raised.value.trouble == "transient"


@pytest.mark.parametrize("text", ["", " \n", "a\x00b\ud800"])
async def test_any_result_can_be_sent(api, make_models, text):
    script = api.script()
    turns = [
        Turn("user", [Prose(text=script.goal), Prose(text=text)]),
        Turn("assistant", [Call(id="a", name="read", arguments={})]),
        Turn("user", [CallResult(call_id="a", text=text, is_error=True)]),
    ]
    assert (await make_models().get("claude-sonnet-5-6").reply(Request(text, turns))).stop == "done"


async def test_new_tools_under_the_same_system_prompt_are_sent(chat):
    talk = chat()
    await talk.reply()
    await talk.model.reply(Request(talk.system, talk.turns[:1]))
    assert ["tools" in body for body in talk.script.requests] == [True, False]


async def test_the_models_api_is_asked_once_and_obeyed(api, chat):
    before, talk = api.lookups, chat(model="claude-haiku-4-5", max_output_tokens=100_000, context_window=900_000)
    await asyncio.gather(*(talk.model.reply(Request(talk.system, talk.turns)) for _ in range(5)))
    assert api.lookups == before + 1
    assert "thinking" not in talk.script.requests[0]
    assert talk.script.requests[0]["max_tokens"] == 64_000
    assert (await talk.model.window(), await chat().model.window()) == (900_000, 1_000_000)


@pytest.mark.parametrize(("window", "asked", "sent"), [(None, None, 32_000), (None, 500, 500), (8000, None, 2000)])
async def test_the_reply_is_held_to_the_tightest_limit(chat, window, asked, sent):
    talk = chat(context_window=window)
    await talk.reply(max_tokens=asked)
    assert talk.script.requests[0]["max_tokens"] == sent


async def test_a_provider_without_a_models_api_works_and_is_not_asked_again(api, chat, monkeypatch):
    monkeypatch.setattr(api, "models_api", False)
    before, talk = api.lookups, chat()
    assert await talk.goes_on()
    assert (await talk.model.window(), api.lookups) == (200_000, before + 1)
    assert talk.script.requests[0]["thinking"]["type"] == "adaptive"


async def test_a_failed_lookup_is_made_good_later(api, chat, monkeypatch):
    monkeypatch.setattr(abilities, "RETRY_SECONDS", 0)
    monkeypatch.setattr(api, "models_api", False)
    model = chat().model
    assert await model.window() == 200_000
    api.models_api = True
    while await model.window() != 1_000_000:
        await asyncio.sleep(0.01)


@pytest.mark.parametrize(
    ("name", "adaptive"),
    [("claude-fable-5", True), ("claude-opus-4-6", True), ("claude-opus-4-20250514", False), ("qwen3:8b", False)],
)
def test_without_a_lookup_the_name_decides_on_thinking(name, adaptive):
    assert abilities.assumed(name).adaptive is adaptive


async def test_calls_past_the_limit_wait_for_a_slot_that_cancelling_frees(chat, make_models):
    models, gate = make_models(model_concurrency=1), held(say("late"))
    first, second = chat(gate, models=models), chat(models=models, model="claude-opus-5-6")
    holding = asyncio.create_task(first.reply())
    await asyncio.to_thread(gate.reached.wait)
    waiting = asyncio.create_task(second.reply())
    done, _ = await asyncio.wait([waiting], timeout=0.2)
    assert not done and not second.script.requests
    holding.cancel()
    assert (await waiting).stop == "done"
    assert first.script.served == 0

"""Real servers take what Perdure sends, and Perdure reads what they answer."""

import json

import pytest

from perdure.models.base import ModelError, Request
from perdure.models.conversation import Call, CallResult, Prose, ToolSpec, Turn
from perdure.models.registry import Models
from perdure.settings import Settings

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

PATH = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
READ = ToolSpec(name="read", description="Read a file.", input_schema=PATH)


def asking(text):
    return [Turn("user", [Prose(text=text)])]


@pytest.fixture
async def model_in(tmp_path, monkeypatch):
    made = []

    def make(environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value or "")
        settings = Settings(home=tmp_path)
        made.append(Models(settings))
        return made[-1].get(settings.model)

    yield make
    for models in made:
        await models.aclose()


async def test_llama_streams_a_reply_with_its_usage(served, model_in):
    reply = await model_in(served).reply(Request("Answer briefly.", asking("What is the capital of France?")))
    assert reply.stop == "done" and "Paris" in reply.parts[0].text
    assert reply.usage.tokens > reply.usage.output_tokens > 0


async def test_llama_takes_tools_calls_and_results(served, model_in):
    turns = [
        *asking("Read a.txt."),
        Turn("assistant", [Prose(text="Reading."), Call(id="a", name="read", arguments={"path": "a.txt"})]),
        Turn("user", [CallResult(call_id="a", text=""), Prose(text="What did it say?")]),
    ]
    assert (await model_in(served).reply(Request("Answer briefly.", turns, [READ]))).usage.output_tokens > 0


async def test_llama_cuts_a_reply_off(served, model_in):
    reply = await model_in(served).reply(Request("", asking("Tell a long story."), max_tokens=4))
    assert (reply.stop, reply.usage.output_tokens) == ("cut_off", 4)


async def test_llamas_window_is_known(served, model_in):
    assert await model_in(served).window() == 8192


async def test_llama_takes_a_conversation_over_the_responses_api(llama, model_in):
    lab = {"api": "responses", "url": f"{llama['ANTHROPIC_BASE_URL']}/v1", "key": llama["ANTHROPIC_API_KEY"]}
    model = model_in(llama | {"PERDURE_ENDPOINTS": json.dumps({"lab": lab}), "PERDURE_MODEL": "lab:smollm2"})
    turns = [*asking("Hello."), Turn("assistant", [Prose(text="Hello.")]), *asking("What is the capital of France?")]
    reply = await model.reply(Request("Answer briefly.", turns))
    assert reply.stop == "done" and "Paris" in reply.prose and reply.usage.tokens > reply.usage.output_tokens > 0


async def test_llama_overflows(served, model_in):
    with pytest.raises(ModelError, match="exceed_context_size_error") as raised:
        await model_in(served).reply(Request("", asking("word " * 10_000)))
    assert raised.value.trouble == "overflow"


async def test_llama_refuses_a_wrong_key(served, model_in):
    with pytest.raises(ModelError) as raised:
        await model_in(served | dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY"), "not-the-key")).reply(
            Request("", asking("Hello."))
        )
    assert raised.value.trouble == "credentials"


async def test_claude_takes_its_own_turn_back_and_reads_the_cache(claude, model_in):
    model, system = model_in(claude), "Use your tools, and answer briefly. " * 800
    turns = asking("Read a.txt and b.txt at once, and tell me the word that they hold.")
    first = await model.reply(Request(system, turns, [READ]))
    assert first.stop == "calls"
    results = [CallResult(call_id=part.id, text="marmalade") for part in first.parts if isinstance(part, Call)]
    second = await model.reply(Request(system, [*turns, Turn("assistant", first.parts), Turn("user", results)], [READ]))
    assert second.usage.cache_read_tokens > 0 and second.usage.usd > 0

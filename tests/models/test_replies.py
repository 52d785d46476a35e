"""Whatever a model says, its reply is safe to store, run and send back."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from perdure.models import stream
from perdure.models.arguments import MAX_CHARS, MAX_DEPTH
from perdure.models.base import Request
from perdure.models.conversation import Call, Prose, Said
from perdure.models.replies import STOPS, interpret
from perdure.schema.usage import Usage
from perdure.text import clean_json
from tests.harness.messages_api import call, calls, content, cut_off, say, stop
from tests.harness.messages_steps import Step, block_events

THOUGHT = {"type": "thinking", "thinking": "", "signature": "signed"}
TEXT = {"type": "text", "text": "Hello."}


def use(arguments="{}", **fields):
    return {"type": "tool_use", "name": "read", "input": arguments, **fields}


def kinds(reply):
    return [part.type for part in reply.parts]


@pytest.mark.parametrize(
    ("step", "expected", "kept"),
    [
        (stop("stop_sequence"), "done", ["thinking", "text"]),
        (stop("refusal", calls(say("I"), call("read"))), "refusal", ["thinking", "text"]),
        (stop("schema_enforcement_failed", call("read")), "malformed", []),
        (stop("something_new", call("read")), "malformed", []),
        (stop("end_turn", call("read")), "calls", ["thinking", "call"]),
        (stop("tool_use"), "malformed", ["thinking", "text"]),
        (cut_off(calls(say("Now."), call("read"), call("write", content="x" * 99))), "cut_off", ["thinking", "text"]),
        (cut_off(call("write", content="x")), "cut_off", []),
        (cut_off(content(TEXT, THOUGHT)), "cut_off", ["thinking", "text"]),
        (content(), "done", []),
        (say(" \n"), "done", []),
    ],
)
async def test_each_way_of_stopping_leaves_a_conversation_that_goes_on(chat, step, expected, kept):
    talk = chat(step)
    reply = await talk.reply()
    assert (reply.stop, kinds(reply)) == (expected, kept)
    assert bool(reply.detail) == (expected not in ("done", "calls"))
    assert reply.usage.usd > 0
    assert await talk.goes_on()


async def test_a_paused_turn_goes_back_as_it_is_with_its_unknown_blocks(chat):
    search = {"type": "server_tool_use", "id": "srv_1", "name": "search", "input": {"q": "x"}, "novel": [1]}
    talk = chat(content(TEXT, search, reason="pause_turn"))
    reply = await talk.reply()
    assert reply.stop == "paused"
    assert (await talk.model.reply(Request(talk.system, talk.turns[:-1], talk.tools))).stop == "done"
    assert talk.script.requests[-1]["messages"][-1]["content"][1:] == [TEXT, search]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (use('{"path": "a'), "not valid JSON"),
        (use("[1]"), "not a JSON object"),
        (use('{"n": NaN}'), "NaN"),
        (use('{"n": [1e999]}'), "infinity"),
        (use('{"a":' * (MAX_DEPTH + 1) + "1" + "}" * (MAX_DEPTH + 1)), "deeper than 64"),
        (use("[" * 100_000), "deeper than 64"),
        (use({"text": "x" * MAX_CHARS}), "longer than 2,000,000"),
        (use({"many": [0] * 100_000}), "more than 100,000"),
        (use(name="read file"), "cannot be a tool's name"),
    ],
)
async def test_one_unusable_call_means_that_none_runs(chat, bad, cause):
    talk = chat(content(use(), bad, reason="tool_use"))
    reply = await talk.reply()
    assert (reply.stop, reply.parts) == ("malformed", [])
    assert cause in reply.detail
    assert await talk.goes_on()


async def test_arguments_at_the_limit_of_nesting_can_be_stored_and_sent(chat):
    talk = chat(content(use('{"a":' * MAX_DEPTH + "1" + "}" * MAX_DEPTH)))
    made = (await talk.reply()).parts[-1]
    assert Call.model_validate_json(made.model_dump_json()) == made
    assert await talk.goes_on()


async def test_bad_and_repeated_call_ids_are_replaced(chat):
    talk = chat(content(use(id="same"), use(id="same"), use(id="a.b:0"), use(id=None)), content(use(id="same")))
    ids = [part.id for _ in range(2) for part in (await talk.reply()).parts if isinstance(part, Call)]
    assert ids[0] == "same" and len(set(ids)) == 5
    assert await talk.goes_on()


async def test_text_is_cleaned_and_a_pair_split_between_events_is_kept(chat):
    split = {"type": "text", "text": "\x00\ud83d\ude00\udc00"}
    talk = chat(content(split, {"type": "text", "text": ""}, use({"k\x00": ["\ud800", "😀"]})))
    _, text, made = (await talk.reply()).parts
    assert (text.text, made.arguments) == ("\ufffd😀\ufffd", {"k\ufffd": ["\ufffd", "😀"]})
    assert await talk.goes_on()


async def test_a_stream_with_invalid_utf8_and_no_counts_is_read_and_charged(chat):
    events = [*block_events(0, TEXT), {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}]
    frames = "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in [*events, {"type": "message_stop"}])
    data = frames.encode().replace(b"Hel", b"\xff\xe2\x80\xa8el")
    reply = await chat(Step(lambda exchange: exchange.send(200, "text/event-stream", data))).reply()
    assert reply.parts == [Prose(text="\ufffd\u2028ello.")]
    assert reply.usage.input_tokens > 500 and reply.usage.usd > 0


async def test_an_endless_reply_is_given_up(chat, monkeypatch):
    monkeypatch.setattr(stream, "MAX_CHARS", 5000)
    reply = await chat(say("x" * 20_000)).reply()
    assert (reply.stop, reply.parts) == ("malformed", [])


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        (use({}, id="a"), "max_tokens"),
        ({**THOUGHT, "signature": ""}, "max_tokens"),
        (use({}, id="not valid"), "tool_use"),
        (use({"a": "\x00"}, id="a"), "tool_use"),
        ({"type": "text", "text": "\x00"}, "end_turn"),
        ({**THOUGHT, "thinking": "\ud800"}, "end_turn"),
    ],
)
def test_no_thought_outlives_a_change_to_what_precedes_it(first, reason):
    reply = interpret([THOUGHT, first, THOUGHT, TEXT], {"stop_reason": reason}, Usage(), b"")
    assert [index for index, kind in enumerate(kinds(reply)) if kind == "thinking"] == [0]


texts = st.text(st.sampled_from('a \n"\\\x00\ud83d\ude00é😀'), max_size=6)
values = st.recursive(texts | st.floats() | st.none(), lambda inner: st.dictionaries(texts, inner, max_size=2))
blocks = st.one_of(
    st.builds(dict, type=st.just("text"), text=texts),
    st.builds(dict, type=st.just("thinking"), thinking=texts, signature=texts),
    st.builds(dict, type=st.just("novel"), data=values),
    st.builds(use, values, id=texts),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(blocks, max_size=4), st.sampled_from(sorted(STOPS)))
def test_any_reply_survives_storage_and_only_a_whole_one_has_calls(said, reason):
    gathered = stream.Stream()
    for index, block in enumerate(said):
        for event in block_events(index, block):
            gathered.take(json.dumps(event))
    reply = interpret(gathered.blocks(), {"stop_reason": reason}, Usage(), b"")
    stored = TypeAdapter(list[Said])
    assert stored.validate_json(stored.dump_json(reply.parts)) == reply.parts
    assert clean_json(stored.dump_python(reply.parts)) == stored.dump_python(reply.parts)
    assert ("call" in kinds(reply)) == (reply.stop == "calls")
    assert all(part.text.strip() for part in reply.parts if isinstance(part, Prose))

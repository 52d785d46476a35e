"""The stand-in is as strict as the API, when driven by the SDK itself."""

import json

import anthropic
import pytest

from tests.harness.messages_api import call, say

MARK = {"cache_control": {"type": "ephemeral"}}
USE = {"type": "tool_use", "id": "a", "name": "read", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "ok"}
TEXT = {"type": "text", "text": "hi"}
TOOL = {"name": "read", "input_schema": {"type": "object"}}
NO_IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "aGk="}}


def talk(*contents):
    return [{"role": ("user", "assistant")[index % 2], "content": each} for index, each in enumerate(contents)]


def body(script, *contents):
    return {"model": "claude-sonnet-5-6", "max_tokens": 99, "system": script.goal, "messages": talk(*contents)}


@pytest.fixture(scope="module")
def client(server):
    with anthropic.Anthropic(api_key=server.key, base_url=server.url, max_retries=0) as client:
        yield client


@pytest.fixture
def post(client):
    """Raw, because the SDK would refuse some of these itself."""
    return lambda request: client.post("/v1/messages", content=json.dumps(request).encode(), cast_to=object)


def test_the_sdk_streams_a_tool_loop_from_it(server, client):
    script = server.script(lambda request: say(request.last_text) if request.turn else call("read", name="é"))
    with client.messages.stream(**body(script, "go"), tools=[TOOL]) as stream:
        first = stream.get_final_message()
    thought, use = first.content
    assert (thought.type, use.input, first.stop_reason) == ("thinking", {"name": "é"}, "tool_use")
    answer = [{**RESULT, "tool_use_id": use.id}, TEXT]
    second = client.messages.create(**body(script, "go", first.content, answer), tools=[TOOL])
    assert (second.content[1].text, script.served, script.refusals) == ("ok\nhi", 2, [])
    assert client.models.retrieve("claude-sonnet-5-6").max_input_tokens == 1_000_000


def test_a_wrong_key_is_refused(server, client):
    with pytest.raises(anthropic.AuthenticationError):
        client.with_options(api_key="wrong").messages.create(**body(server.script(), "go"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"messages": talk("go", [USE], "no result")}, "without tool_result"),
        ({"messages": talk("go", "hm", [RESULT])}, "unexpected tool_use_id"),
        ({"messages": talk("go", [USE], [RESULT, RESULT])}, "single tool_result"),
        ({"messages": talk("go", [USE], [RESULT], [USE], [RESULT])}, "must be unique"),
        ({"messages": talk("go", [USE], [TEXT, RESULT])}, "must come first"),
        ({"messages": talk("go", [{**USE, "id": "a.b"}], [RESULT])}, "bad id"),
        ({"messages": talk("go", [USE], [{**RESULT, "content": [{**TEXT, "text": ""}]}])}, "non-whitespace"),
        ({"messages": talk(" ")}, "non-whitespace"),
        ({"messages": talk("go", [], "on")}, "non-empty"),
        ({"messages": talk("\ud800")}, "surrogate"),
        ({"messages": talk("go", "The answer is")}, "prefill"),
        ({"messages": talk([{**TEXT, **MARK}] * 4), **MARK}, "maximum of 4"),
        ({"messages": talk([NO_IMAGE])}, "could not process image"),
        ({"messages": talk("word " * 1000)}, "prompt is too long"),
        ({"temperature": 0}, "extra inputs"),
        ({"max_tokens": 10**6}, "max_tokens"),
        ({"thinking": {"type": "enabled", "budget_tokens": 1024}}, "budget_tokens"),
        ({"tools": [TOOL], "tool_choice": {"type": "any"}}, "forced"),
        ({"tools": [{**TOOL, "name": "a.b"}]}, "bad name"),
    ],
)
def test_a_bad_request_is_refused_and_recorded(server, post, change, cause):
    script = server.script(window=1000)
    with pytest.raises(anthropic.BadRequestError, match=cause):
        post(body(script, "go") | change)
    assert cause in script.refusals[0] and script.served == 0


def conversation(post, script):
    request = body(script, "go")
    for _ in range(3):
        request["messages"] += talk("", post(request)["content"], "on")[1:]
    return request


@pytest.mark.parametrize(
    "change",
    [
        lambda request: request.update(model="claude-opus-5-6"),
        lambda request: request.update(system=request["system"] + "!"),
        lambda request: request.update(tools=[TOOL]),
        lambda request: request["messages"][4].update(content="on!"),
        lambda request: request["messages"][5]["content"][0].update(thinking="altered"),
        lambda request: request["messages"][3]["content"].pop(0),
    ],
)
def test_thinking_is_bound_to_all_that_precedes_it(server, post, change):
    request = conversation(post, server.script())
    change(request)
    with pytest.raises(anthropic.BadRequestError, match="invalid signature"):
        post(request)


@pytest.mark.parametrize("turns", [[1], [5], [1, 3, 5]])
def test_the_oldest_the_newest_or_all_thinking_may_go_and_markers_may_move(server, post, turns):
    request = conversation(post, server.script())
    request["messages"][1]["content"][1].update(MARK)
    for turn in turns:
        del request["messages"][turn]["content"][0]
    assert post(request)["stop_reason"] == "end_turn"


def test_what_is_appended_to_a_known_request_is_checked_as_well(server, post):
    script = server.script(keep=False)
    request = conversation(post, script)
    assert (script.count, len(script.requests), script.requests[-1]["messages"]) == (3, 1, request["messages"][:-2])
    request["messages"] += talk("", [USE], "no result")[1:]
    with pytest.raises(anthropic.BadRequestError, match="without tool_result"):
        post(request)


def test_the_cache_needs_a_breakpoint_a_long_prefix_and_a_recent_match(server, post):
    script, long = server.script(), {**TEXT, "text": "word " * 1000}

    def cached(content, mark=MARK):
        usage = post(body(script, content) | mark)["usage"]
        return usage["cache_read_input_tokens"] > 0, usage["cache_creation_input_tokens"] > 0

    assert cached([TEXT]) == cached([long], {}) == (False, False)
    assert cached([long]) == (False, True)
    assert cached([long]) == (True, False)
    assert cached([long, *[TEXT] * 30]) == (False, True)
    assert cached([long, TEXT]) == (True, True)

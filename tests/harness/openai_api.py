"""A strict stand-in for OpenAI's Chat Completions and Responses APIs. It plays the steps of `messages_api`.

with OpenAIApi() as api:
    script = api.script(call("write", path="a.txt", content="hi"), say("Written."))
    ...  # run script.goal on openai:gpt-5, with OPENAI_BASE_URL=api.url and OPENAI_API_KEY=api.key
"""

import hashlib
import json
import re
import secrets
from types import SimpleNamespace

from tests.harness.messages_api import TAG, parse
from tests.harness.messages_http import StandIn
from tests.harness.messages_rules import Refusal, require
from tests.harness.messages_steps import Answer, Step

FINISH = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}
FIELDS = {
    "/v1/chat/completions": {"messages", "tools", "max_tokens", "max_completion_tokens", "stream_options"},
    "/v1/responses": {"input", "instructions", "tools", "max_output_tokens", "store", "include"},
}
USAGE = {"input": 1000, "cached": 600, "output": 50}


def raw_stream(*events):
    """These events, whatever they are. A string goes as it is."""
    data = "".join(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n" for event in events)
    return Step(lambda exchange: exchange.send(200, "text/event-stream", data.encode()))


def whole(body):
    """As a server answers that ignores `stream`."""
    return Step(lambda exchange: exchange.send_json(200, body))


def chunk(finish=None, **delta):
    return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


class OpenAIApi(StandIn):
    """Models whose names begin with `gpt-5` reason; `seer` and those see; `thinker` wants `reasoning_content` back."""

    base_path = "/v1"

    def __init__(self):
        self.key, self.cards, self.headers = f"sk-test-{secrets.token_hex(16)}", [], {}
        self._scripts = {}

    def script(self, *steps, tag=None):
        """`tag` is that of another stand-in's script, for a job that is to move between the two."""
        tag = tag or f"script-{secrets.token_hex(5)}"
        script = SimpleNamespace(steps=steps, goal=f"Do the work of {tag}", requests=[], refusals=[])
        self._scripts[tag.encode()] = script
        return script

    def answer(self, exchange, raw):
        self.headers = exchange.headers
        if self.key and exchange.headers.get("authorization") != f"Bearer {self.key}":
            raise Refusal(f"Incorrect API key provided: {exchange.headers.get('authorization')}", 401)
        if exchange.path == "/v1/models":
            return exchange.send_json(200, {"object": "list", "data": self.cards})
        require(exchange.headers.get("content-type") == "application/json", "the body must be JSON")
        script = next(filter(None, (self._scripts.get(match[0]) for match in TAG.finditer(raw))))
        script.requests.append(body := parse(raw))
        read, write = (_read_items, _events) if exchange.path == "/v1/responses" else (_read_messages, _chunks)
        try:
            require(body.keys() <= FIELDS[exchange.path] | {"model", "stream"}, f"unknown parameter in {list(body)}")
            require(body["stream"] is True and body.get("tools") != [], "tools must not be empty")
            turn = read(body)
        except Exception as problem:
            script.refusals.append(repr(problem))
            raise Refusal(repr(problem)) from None
        step = (
            script.steps[turn] if turn < len(script.steps) else Answer(({"type": "text", "text": "done"},), "end_turn")
        )
        return (raw_stream(*write(step, body, turn)) if isinstance(step, Answer) else step).play(exchange)


def _reasons(body):
    return body["model"].startswith("gpt-5")


def _check_function(function):
    require(re.fullmatch(r"[\w-]{1,64}", function["name"]), "invalid function name")
    require(function["parameters"]["type"] == "object" and "properties" in function["parameters"], "invalid schema")


def _check_image(body, url):
    require(_reasons(body) or body["model"] == "seer", "this model does not support images")
    require(re.match(r"data:image/(png|jpeg|gif|webp);base64,.", url), "invalid image URL")


def _read_messages(body):
    require(not (_reasons(body) and "max_tokens" in body), "use max_completion_tokens with this model")
    for tool in body.get("tools", []):
        _check_function(tool["function"])
    owed, turn = [], 0
    for at, message in enumerate(body["messages"]):
        role, content = message["role"], message["content"]
        require(role != "system" or at == 0, "the system message must be first")
        if role == "tool":
            require(message["tool_call_id"] in owed and isinstance(content, str), "a tool message answers no call")
            owed.remove(message["tool_call_id"])
            continue
        require(not owed, "every tool call must be followed by its tool message")
        require(content or message.get("tool_calls"), "a message must not be empty")
        for part in content if isinstance(content, list) else []:
            if part["type"] != "text":
                _check_image(body, part["image_url"]["url"])
        if role == "assistant":
            thought = f"Weighing turn {turn}." if body["model"] == "thinker" else None
            require(message.get("reasoning_content") == thought, "reasoning_content must be passed back")
            require(message.get("tool_calls") != [], "tool_calls must not be empty")
            for call in message.get("tool_calls", []):
                require(
                    len(call["id"]) <= 40 and isinstance(json.loads(call["function"]["arguments"]), dict), "bad call"
                )
                owed.append(call["id"])
            turn += 1
    require(not owed and body["messages"][-1]["role"] != "assistant", "the last message must be answered")
    return turn


def _sealed(turn):
    content = hashlib.sha256(str(turn).encode()).hexdigest()
    return {"type": "reasoning", "id": f"rs_{turn}", "summary": [], "encrypted_content": content}


def _read_items(body):
    require(body["store"] is False, "the response would be stored")
    for tool in body.get("tools", []):
        require(tool["strict"] is False, "strict mode needs every property to be required")
        _check_function(tool)
    owed, turn, replying = [], 0, False
    for item in body["input"]:
        ours = item["type"] in ("reasoning", "function_call") or item.get("role") == "assistant"
        if ours and not replying:
            require(not _reasons(body) or item == _sealed(turn), "a reply came without its reasoning item")
            turn += 1
        replying = ours
        if item["type"] == "function_call":
            owed.append(item["call_id"])
        elif item["type"] == "function_call_output":
            owed.remove(item["call_id"])
        elif item.get("role") == "user":
            for part in item["content"]:
                if part["type"] != "input_text":
                    _check_image(body, part["image_url"])
    require(not owed and not replying, "no output was found for a function call")
    return turn


def _pieces(answer):
    """Each block with its text, or its arguments as text."""
    for block in answer.content:
        text = block.get("text", block.get("input"))
        text = text if isinstance(text, str) else json.dumps(text)
        yield block, text[: len(text) // 2] if answer.cut and block is answer.content[-1] else text


def _chunks(answer, body, turn):
    yield chunk(role="assistant", content=None)
    if body["model"] == "thinker":
        yield from (chunk(reasoning_content="Weighing "), chunk(reasoning_content=f"turn {turn}."))
    for index, (block, text) in enumerate(_pieces(answer)):
        halves = text[: len(text) // 2], text[len(text) // 2 :]
        if block["type"] == "text":
            yield from (chunk(content=half) for half in halves)
            continue
        opening = {"id": block.get("id", f"call_{secrets.token_hex(8)}"), "function": {"name": block["name"]}}
        for call in (opening, *({"function": {"arguments": half}} for half in halves)):
            yield chunk(tool_calls=[{"index": index, **call}])
    yield chunk(FINISH.get(answer.reason, answer.reason))
    if body.get("stream_options", {}).get("include_usage"):
        usage = {"prompt_tokens": USAGE["input"], "completion_tokens": USAGE["output"]}
        yield {"choices": [], "usage": {**usage, "prompt_tokens_details": {"cached_tokens": USAGE["cached"]}}}
    yield "[DONE]"


def _events(answer, body, turn):
    output = [_sealed(turn)] if "reasoning.encrypted_content" in body.get("include", []) else []
    yield {"type": "response.created", "response": {"output": []}}
    for block, text in _pieces(answer):
        if block["type"] == "text":
            output.append({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
            yield {"type": "response.output_text.delta", "delta": text}
        else:
            call_id = block.get("id", f"call_{secrets.token_hex(8)}")
            output.append({"type": "function_call", "call_id": call_id, "name": block["name"], "arguments": text})
            yield {"type": "response.function_call_arguments.delta", "delta": text}
    why = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}.get(answer.reason)
    usage = {"input_tokens": USAGE["input"], "output_tokens": USAGE["output"]}
    usage["input_tokens_details"] = {"cached_tokens": USAGE["cached"]}
    response = {"output": output, "usage": usage, "incomplete_details": why and {"reason": why}}
    yield {"type": "response.incomplete" if why else "response.completed", "response": response}

"""What the stand-in can be told to do with a request. A step is anything with `play(exchange)`."""

import json
import secrets
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Answer:
    content: tuple
    reason: str
    cut: bool = False

    def play(self, exchange):
        if exchange.request.body.get("stream"):
            exchange.stream(self.events(exchange))
        else:
            exchange.send_json(200, self.message(exchange))

    def message(self, exchange):
        content = [
            {"id": f"toolu_{secrets.token_hex(12)}", **b} if b["type"] == "tool_use" else b for b in self.content
        ]
        content = [*exchange.thoughts(), *content] if content else []
        if self.reason == "pause_turn":
            exchange.script.paused.add(exchange.request.turn + 1)
        details = {"type": "refusal", "category": "cyber", "explanation": "The request was declined."}
        return {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": exchange.request.body["model"],
            "content": content,
            "stop_reason": self.reason,
            "stop_details": details if self.reason == "refusal" else None,
            "usage": {**exchange.usage(), "output_tokens": 1 + len(json.dumps(content)) // 4},
        }

    def events(self, exchange):
        message = self.message(exchange)
        usage, ending = message["usage"], {name: message[name] for name in ("stop_reason", "stop_details")}
        opening = {**message, **dict.fromkeys(ending), "content": [], "usage": {**usage, "output_tokens": 1}}
        events = [{"type": "message_start", "message": opening}, {"type": "ping"}]
        for index, block in enumerate(message["content"]):
            events += block_events(index, block)
        if self.cut:
            del events[-2]
        last = {"type": "message_delta", "delta": ending, "usage": {"output_tokens": usage["output_tokens"]}}
        return [*events, last, {"type": "message_stop"}]


def block_events(index, block):
    """A block as it is streamed: its start, its content in two halves, its stop."""

    def halves(kind, field, text):
        return [{"type": kind, field: half} for half in (text[: len(text) // 2], text[len(text) // 2 :])]

    start, deltas = block, []
    if block["type"] == "text":
        start, deltas = {**block, "text": ""}, halves("text_delta", "text", block["text"])
    elif block["type"] == "thinking":
        start = {**block, "thinking": "", "signature": ""}
        deltas = halves("thinking_delta", "thinking", block["thinking"])
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    elif "input" in block:
        text = block["input"] if isinstance(block["input"], str) else json.dumps(block["input"])
        start, deltas = {**block, "input": {}}, halves("input_json_delta", "partial_json", text)
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


@dataclass(frozen=True)
class Step:
    play: Callable


def say(text):
    return Answer(({"type": "text", "text": text},), "end_turn")


def call(name, /, **arguments):
    return Answer(({"type": "tool_use", "name": name, "input": arguments},), "tool_use")


def calls(*answers):
    """Several calls in one reply; a `say` may stand among them."""
    return Answer(tuple(block for answer in answers for block in answer.content), "tool_use")


def content(*blocks, reason="end_turn"):
    """Blocks as given. A tool's `input` may be a string, which is streamed as its JSON."""
    return Answer(blocks, reason)


def stop(reason, answer=None):
    return replace(answer or say("So far so good."), reason=reason)


def cut_off(answer):
    """The reply hits `max_tokens` halfway through its last block."""
    return replace(answer, reason="max_tokens", cut=True)


def error(status, type="api_error", *, retry_after=None, code=None, message="The stand-in was told to fail."):
    body = {"type": type, "message": message} | ({"details": {"error_code": code}} if code else {})
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    return Step(lambda exchange: exchange.send_json(status, {"type": "error", "error": body}, headers))


def broken_stream(answer=None, *, cleanly=True):
    """All of the content arrives, but no stop reason: the stream ends early, or the connection drops."""
    answer = answer or say("This reply never ends.")
    return Step(lambda exchange: exchange.stream(answer.events(exchange)[:-2], end=cleanly))


def mid_stream_error(type="overloaded_error", answer=None):
    answer = answer or say("This reply never ends.")
    failure = {"type": "error", "error": {"type": type, "message": "The stand-in was told to fail."}}
    return Step(lambda exchange: exchange.stream([*answer.events(exchange)[:-2], failure]))


def silence():
    """Headers, then nothing until the caller hangs up."""

    def play(exchange):
        exchange.open_stream()
        exchange.wait_for(threading.Event())

    return Step(play)


def slow(answer, pause):
    """A healthy stream, with `pause` seconds before each event."""
    return Step(lambda exchange: exchange.stream(answer.events(exchange), pause=pause))


def flaky(*faults, then):
    """Each fault once, in order, and `then` ever after."""
    left = deque(faults)
    return Step(lambda exchange: (left.popleft() if left else then).play(exchange))


class held:
    """Keeps each call open until `release()`. `reached` is a `threading.Event`, set by the first."""

    def __init__(self, step):
        self.reached, self._released, self._step = threading.Event(), threading.Event(), step

    def release(self):
        self._released.set()

    def play(self, exchange):
        self.reached.set()
        exchange.wait_for(self._released)
        self._step.play(exchange)

"""A strict stand-in for the Messages API, which many jobs can share.

with MessagesApi() as api:
    script = api.script(call("write", path="a.txt", content="hi"), say("Written."))
    ...  # run script.goal, with ANTHROPIC_BASE_URL=api.url and ANTHROPIC_API_KEY=api.key
    assert script.served == 2 and not script.refusals
"""

import json
import re
import secrets
import threading
import traceback
from collections import deque
from contextlib import suppress
from urllib.parse import unquote

from tests.harness.messages_http import StandIn
from tests.harness.messages_rules import ModelCard, Prompt, Refusal, blocks, require
from tests.harness.messages_steps import (
    broken_stream,
    call,
    calls,
    content,
    cut_off,
    error,
    flaky,
    held,
    mid_stream_error,
    say,
    silence,
    slow,
    stop,
)

__all__ = [
    "MessagesApi",
    "ModelCard",
    "broken_stream",
    "call",
    "calls",
    "content",
    "cut_off",
    "error",
    "flaky",
    "held",
    "mid_stream_error",
    "say",
    "silence",
    "slow",
    "stop",
]

TAG = re.compile(rb"script-[0-9a-f]{10}")
CURRENT = ("claude-sonnet-5-6", "claude-sonnet-5-5", "claude-opus-5-6", "claude-fable-5-2", "claude-haiku-5-5")


class Request:
    """What a script's function is given. `turn` is the count of assistant turns so far."""

    def __init__(self, prompt):
        self.prompt, self.body, self.turn = prompt, prompt.body, prompt.turn
        self.has_tools = bool(self.body.get("tools"))

    @property
    def last_text(self):
        """All the text of the last user turn, results included."""
        last = next(message for message in reversed(self.body["messages"]) if message["role"] == "user")
        flat = (inner for block in blocks(last["content"]) for inner in blocks(block.get("content", [block])))
        return "\n".join(block["text"] for block in flat if block["type"] == "text")


class Script:
    def __init__(self, steps, window, thinking, keep):
        self.tag = f"script-{secrets.token_hex(5)}"
        self.goal = f"Do the work of {self.tag}"
        self.requests = [] if keep else deque(maxlen=1)
        self.count = self.served = 0
        self.refusals = []
        self.window, self.thinking = window, thinking
        self.paused, self.lock = set(), threading.Lock()
        self._steps, self._last = steps, None

    def step(self, request):
        if self._steps and callable(self._steps[0]):
            return self._steps[0](request)
        return self._steps[request.turn] if request.turn < len(self._steps) else say("done")

    def accept(self, raw, models):
        with self.lock:
            self.count += 1
            prompt = self._read(raw, models)
        window = self.window or prompt.card.window
        require(prompt.tokens <= window, f"prompt is too long: {prompt.tokens} tokens > {window} maximum")
        ends_well = prompt.body["messages"][-1]["role"] == "user" or prompt.turn in self.paused
        require(ends_well, "this model does not support assistant message prefill")
        return Request(prompt)

    def _read(self, raw, models):
        """Parse and check a body; of one that only appends messages to the last, just those."""
        if messages := self._appended(raw):
            base = self._last[1]
            self.requests.append({**base.body, "messages": base.body["messages"] + messages})
        else:
            self.requests.append(body := parse(raw))
            if body["model"] not in models:
                raise Refusal(f"model: {body['model']}", 404, "not_found_error")
            base, messages = Prompt(body, models[body["model"]]), body["messages"]
        prompt = base.extended(messages)
        self._last = (raw[:-2] + b",", prompt) if list(prompt.body)[-1] == "messages" else None
        return prompt

    def _appended(self, raw):
        with suppress(json.JSONDecodeError):
            if self._last and raw.startswith(self._last[0]):
                return parse(b"[" + raw[len(self._last[0]) : -1])
        return None


def parse(raw):
    return json.loads(raw.decode(), parse_constant=lambda name: require(False, f"{name} is not valid JSON"))


class MessagesApi(StandIn):
    """`models` maps names to cards; `lookups` counts Models API requests; `refusals` holds those of every script.

    A request goes to the first script whose tag it holds, or else to `untagged`.
    """

    def __init__(self, *, models_api=True):
        self.key = f"sk-ant-test-{secrets.token_hex(16)}"
        self.models = dict.fromkeys(CURRENT, ModelCard()) | {"claude-haiku-4-5": ModelCard(200_000, 64_000, False)}
        self.models_api, self.lookups = models_api, 0
        self.refusals, self.cache = [], set()
        self.untagged, self._scripts = None, {}

    def script(self, *steps, window=None, thinking=True, keep=True):
        """Steps, picked by the count of assistant turns, or one function from a `Request` to a step.

        `thinking` is True, False or "redacted". With `keep=False`, `requests` holds only the last; `count` has all.
        """
        script = Script(steps, window, thinking, keep)
        self._scripts[script.tag.encode()] = script
        return script

    def answer(self, exchange, raw):
        if exchange.path.startswith("/v1/models/"):
            self._describe(exchange)
            return
        tagged = (self._scripts.get(match[0]) for match in TAG.finditer(raw))
        script = next(filter(None, tagged), self.untagged)
        try:
            request = self._accept(exchange, raw, script)
            step = script.step(request)
        except Exception as problem:
            # A body of the wrong shape, or a script that fails, must show in the test as well.
            refusal = problem if isinstance(problem, Refusal) else Refusal(traceback.format_exc(-2))
            for owner in filter(None, (self, script)):
                owner.refusals.append(str(refusal))
            raise refusal from None
        exchange.script, exchange.request = script, request
        step.play(exchange)

    def _accept(self, exchange, raw, script):
        if exchange.path != "/v1/messages":
            raise Refusal("not found", 404, "not_found_error")
        self._authenticate(exchange.headers)
        if len(raw) > 32_000_000:
            raise Refusal("the request exceeds the maximum size", 413, "request_too_large")
        require(script, "the request holds no script's tag")
        return script.accept(raw, self.models)

    def _authenticate(self, headers):
        if self.key not in (headers.get("x-api-key"), headers.get("authorization", "").removeprefix("Bearer ")):
            raise Refusal("invalid API key", 401, "authentication_error")
        require(headers.get("anthropic-version"), "anthropic-version: header is required")

    def _describe(self, exchange):
        self.lookups += 1
        self._authenticate(exchange.headers)
        name = unquote(exchange.path.removeprefix("/v1/models/"))
        card = self.models.get(name)
        if not (card and self.models_api):
            raise Refusal(f"model: {name}", 404, "not_found_error")
        thinking = {"supported": True, "types": {"adaptive": {"supported": card.adaptive}}}
        capabilities = {"thinking": thinking, "image_input": {"supported": card.sees}}
        limits = {"max_input_tokens": card.window, "max_tokens": card.max_tokens}
        exchange.send_json(200, {"type": "model", "id": name, "capabilities": capabilities, **limits})

"""What the Messages API refuses, how it signs thinking, and what it caches."""

import base64
import copy
import hashlib
import io
import json
import re
from dataclasses import dataclass

import PIL.Image

PARAMETERS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking", "stream", "cache_control"),
    *("metadata", "output_config", "service_tier", "stop_sequences"),
}
FIELDS = {
    "text": {"text"},
    "image": {"source"},
    "thinking": {"thinking", "signature"},
    "redacted_thinking": {"data"},
    "tool_use": {"id", "name", "input"},
    "tool_result": {"tool_use_id"},
}
OPTIONAL = {"type", "cache_control", "citations", "caller", "content", "is_error"}
THOUGHTS = ("thinking", "redacted_thinking")
LOOKBACK = 20
SMALLEST_CACHED = 512
IMAGE_TOKENS = 1600


@dataclass(frozen=True)
class ModelCard:
    window: int = 1_000_000
    max_tokens: int = 128_000
    adaptive: bool = True
    sees: bool = True


class Refusal(Exception):
    def __init__(self, message, status=400, type="invalid_request_error"):
        super().__init__(message)
        self.status, self.type = status, type


def require(condition, message):
    if not condition:
        raise Refusal(message)


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def digest(text):
    try:
        return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
    except UnicodeEncodeError:
        raise Refusal("the request body is not valid JSON: lone surrogate") from None


class Prompt:
    """A checked request. `extended` checks only what is new, so a long conversation stays cheap."""

    def __init__(self, body, card):
        self.card, self.body = card, {**body, "messages": []}
        self.prefix = digest(body["model"])
        self.tokens = self.turn = self.images = 0
        self.last_thought = self.last_kind = ""
        self.call_ids, self.unanswered = set(), set()
        self.positions, self.breakpoints = (), ()
        self._check_parameters(body)
        for tool in body.get("tools", []):
            self._advance("tools", tool)
        for block in blocks(body.get("system", [])):
            require(block["type"] == "text", "system: only text blocks are allowed")
            self._block("system", block)

    def extended(self, messages):
        new = copy.copy(self)
        new.body, new.call_ids = {**self.body, "messages": self.body["messages"] + messages}, set(self.call_ids)
        for message in messages:
            new._message(message)
        require(new.body["messages"], "messages: at least one message is required")
        require(new.body["messages"][0]["role"] == "user", "messages: the first message must use the user role")
        require(not new.unanswered, f"tool_use ids were found without tool_result blocks: {new.unanswered}")
        require(len(new._marked()) <= 4, "a maximum of 4 blocks with cache_control may be provided")
        return new

    def signature(self, thought):
        """Binds a thought to all that precedes it, and names the thought before, so that a gap shows."""
        return self._sign(self.last_thought, thought)

    def usage(self, cache):
        """Read from the set of cached prefixes, and write to it."""
        marked = [positions for positions in self._marked() if positions[-1][1] >= SMALLEST_CACHED]
        read = max((tokens for positions in marked for prefix, tokens in positions if prefix in cache), default=0)
        cached = max((positions[-1][1] for positions in marked), default=0)
        cache.update(positions[-1][0] for positions in marked)
        return {
            "input_tokens": self.tokens - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
        }

    def _marked(self):
        return [*self.breakpoints, *([self.positions] if self.body.get("cache_control") else [])]

    def _sign(self, before, thought):
        return f"{before}.{digest(self.prefix + before + thought)}"

    def _check_parameters(self, body):
        require(body.keys() <= PARAMETERS, f"{body.keys() - PARAMETERS}: extra inputs are not permitted")
        require(1 <= body["max_tokens"] <= self.card.max_tokens, f"max_tokens: must be 1 to {self.card.max_tokens}")
        if thinking := body.get("thinking"):
            require(thinking.keys() <= {"type", "display"}, "thinking: budget_tokens is not supported")
            require(thinking["type"] == "adaptive" and self.card.adaptive, "thinking.type: not supported by this model")
        forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
        require(not forced, "tool_choice: forced tool use is not supported")
        names = [tool["name"] for tool in body.get("tools", [])]
        require(len(set(names)) == len(names), "tools: names must be unique")
        for tool in body.get("tools", []):
            require(re.fullmatch(r"[\w-]{1,64}", tool["name"], re.ASCII), f"tools: bad name {tool['name']!r}")
            require(tool["input_schema"].get("type") == "object", "tools: input_schema must describe an object")

    def _message(self, message):
        role, content = message["role"], blocks(message["content"])
        require(message.keys() == {"role", "content"} and role in ("user", "assistant"), "messages: bad message")
        require(content, "messages: all messages must have non-empty content")
        kinds = [block["type"] for block in content]
        results = [block["tool_use_id"] for block in content if block["type"] == "tool_result"]
        require(len(set(results)) == len(results), "each tool_use must have a single tool_result")
        require(set(results) <= self.unanswered, f"unexpected tool_use_id in tool_result blocks: {results}")
        require(set(results) == self.unanswered, f"tool_use ids were found without tool_result: {self.unanswered}")
        require(set(kinds[: len(results)]) <= {"tool_result"}, "tool_result blocks must come first in their message")
        barred = {"tool_use", *THOUGHTS} if role == "user" else {"tool_result", "image"}
        require(barred.isdisjoint(kinds), f"{barred & set(kinds)} blocks cannot be in a {role} message")
        require(kinds[-1] not in THOUGHTS, "the final block in an assistant message cannot be thinking")
        self.unanswered = set()
        self.turn += role == "assistant"
        for block in content:
            self._block(role, block)

    def _block(self, role, block):
        self._check(role, block)
        if block["type"] not in THOUGHTS:
            self._advance(role, block)
            return
        signature = block.get("signature", block.get("data"))
        before, _, own = signature.partition(".")
        intact = signature == self._sign(before, block.get("thinking", ""))
        require(intact, "invalid signature in thinking block: it was altered, or its prefix has changed")
        require(self.last_thought in ("", before), "invalid signature in thinking block: the one before it is missing")
        self.last_thought = own

    def _check(self, role, block):
        kind = block["type"]
        if kind not in FIELDS:
            require(role == "assistant", f"unknown block type {kind!r}")
            return
        require(FIELDS[kind] <= block.keys() <= FIELDS[kind] | OPTIONAL, f"{kind}: bad fields {sorted(block)}")
        if kind == "text":
            require(block["text"].strip(), "text content blocks must contain non-whitespace text")
        elif kind == "image":
            self._check_image(block["source"])
        elif kind == "tool_use":
            require(re.fullmatch(r"[\w-]+", block["id"], re.ASCII), f"tool_use.id: bad id {block['id']!r}")
            require(block["id"] not in self.call_ids, "tool_use ids must be unique")
            require(isinstance(block["input"], dict), "tool_use.input: must be an object")
            self.call_ids.add(block["id"])
            self.unanswered.add(block["id"])
        elif kind == "tool_result":
            require(block.get("content") or not block.get("is_error"), "tool_result: an error cannot be empty")
            for inner in blocks(block.get("content") or []):
                self._check(role, inner)

    def _check_image(self, source):
        require(self.card.sees, "this model does not support image input")
        require(len(source["data"]) <= 10 * 2**20, "image exceeds the 10 MB maximum")
        try:
            image = PIL.Image.open(io.BytesIO(base64.b64decode(source["data"], validate=True)))
        except (OSError, ValueError):
            raise Refusal("could not process image") from None
        require(image.format in ("PNG", "JPEG", "GIF", "WEBP"), "image: unsupported format")
        require(image.get_format_mimetype() == source["media_type"], "image does not match its media type")
        self.images += 1
        require(self.images <= 600, "too many images")
        require(max(image.size) <= (2000 if self.images > 20 else 8000), "image dimensions exceed the maximum")
        self.tokens += IMAGE_TOKENS - len(source["data"]) // 4

    def _advance(self, role, block):
        text = json.dumps([role, *sorted(f for f in block.items() if f[0] != "cache_control")], ensure_ascii=False)
        self.prefix = digest(self.prefix + text)
        self.tokens += len(text) // 4
        kind = block.get("type")
        same_run = kind == self.last_kind and kind in ("tool_use", "tool_result")
        earlier = self.positions[:-1] if same_run else self.positions[-LOOKBACK:]
        self.positions, self.last_kind = (*earlier, (self.prefix, self.tokens)), kind
        if block.get("cache_control"):
            self.breakpoints += (self.positions,)

"""The raw events of a streamed reply, gathered into whole blocks and token counts."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from perdure.schema.deltas import Part
from perdure.schema.usage import Usage

MAX_CHARS = 64_000_000
"""Of events, in one reply."""
CHARS_PER_TOKEN = 4
FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
COUNTS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
}


class Stream:
    """Reads the Messages API. Another API's reader overrides `take` and `take_whole`, and gathers the same blocks."""

    def __init__(self, hear: Callable[[Part, str], None] | None = None) -> None:
        self._hear = hear
        self.ending: dict[str, Any] = {}
        """The stop reason and its details."""
        self.error: dict[str, Any] | None = None
        self.finished = False
        self.starts: dict[Hashable, dict[str, Any]] = {}
        self.pieces: dict[Hashable, defaultdict[str, list[str]]] = {}
        self.received = self._written = 0
        self._counts: dict[str, int] = {}

    @property
    def too_long(self) -> bool:
        return self.received > MAX_CHARS

    def take(self, data: str) -> None:
        """One event's data. Kinds of event that are not known here are ignored, as the API asks."""
        if self.finished:
            return
        event = json.loads(data)
        match event.get("type", "error"):
            case "content_block_delta":
                if field := FIELDS.get(event["delta"]["type"]):
                    self.write(event["index"], field, event["delta"][field])
            case "content_block_start":
                self.open(event["index"], event["content_block"])
            case "message_start":
                self._count(event["message"].get("usage"))
            case "message_delta":
                self.ending |= {name: value for name, value in event["delta"].items() if value}
                self._count(event.get("usage"))
            case "message_stop":
                self.finished = "stop_reason" in self.ending
            case "error":
                self.error = event

    def take_whole(self, body: dict[str, Any]) -> None:
        """All of a reply at once, from a server that does not stream. Raises `LookupError` for other JSON."""
        self.ending = {"stop_reason": body["stop_reason"], "stop_details": body.get("stop_details")}
        for index, block in enumerate(body["content"]):
            self.open(index, block)
        self._count(body.get("usage"))
        self.finished = True

    def open(self, key: Hashable, start: dict[str, Any]) -> dict[str, Any]:
        self.pieces.setdefault(key, defaultdict(list))
        return self.starts.setdefault(key, start)

    def write(self, key: Hashable, field: str, text: str) -> None:
        self.pieces[key][field].append(text)
        self._written += len(text)
        if self._hear and field in ("text", "thinking"):
            self._hear("text" if field == "text" else "thinking", text)

    def refuse(self, explanation: str) -> None:
        self.ending = {"stop_reason": "refusal", "stop_details": {"explanation": explanation}}

    def count_whole(self, inputs: int | None, details: dict[str, Any] | None, outputs: int | None) -> None:
        """For an API whose count of input includes what was read from the cache or written to it."""
        read, written = ((details or {}).get(name) or 0 for name in ("cached_tokens", "cache_write_tokens"))
        self._count(dict(zip(COUNTS, ((inputs or 0) - read - written, outputs, read, written), strict=True)))

    def blocks(self) -> list[dict[str, Any]]:
        """A tool's arguments are left as text, under `partial_json`."""
        return [
            start | {field: _join([start.get(field) or "", *pieces]) for field, pieces in self.pieces[key].items()}
            for key, start in self.starts.items()
        ]

    def usage(self, request_chars: int) -> Usage:
        """Where the provider has not counted, as when a stream breaks, an estimate stands in."""
        counts = dict(self._counts)
        if not (self.finished and counts.get("output_tokens")):
            counts["output_tokens"] = max(counts.get("output_tokens", 0), self._written // CHARS_PER_TOKEN)
        if self.starts and sum(counts.values()) == counts["output_tokens"]:
            counts["input_tokens"] = request_chars // CHARS_PER_TOKEN
        return Usage(**counts)

    def _count(self, usage: dict[str, Any] | None) -> None:
        for theirs, ours in COUNTS.items():
            if (count := (usage or {}).get(theirs)) is not None:
                self._counts[ours] = max(0, int(count))


def _join(pieces: list[str]) -> str:
    """The halves of a surrogate pair may arrive in different events."""
    text = "".join(pieces)
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")

"""The raw events of a streamed reply, gathered into whole blocks and token counts."""

import json
from collections import defaultdict
from collections.abc import Callable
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
    def __init__(self, hear: Callable[[Part, str], None] | None = None) -> None:
        self._hear = hear
        self.ending: dict[str, Any] = {}
        """The stop reason and its details."""
        self.error: dict[str, Any] | None = None
        self.finished = False
        self._received = self._written = 0
        self._counts: dict[str, int] = {}
        self._starts: dict[int, dict[str, Any]] = {}
        self._pieces: dict[int, defaultdict[str, list[str]]] = {}

    @property
    def too_long(self) -> bool:
        return self._received > MAX_CHARS

    def feed(self, data: str) -> None:
        """Take one event's data. Kinds of event that are not known here are ignored, as the API asks."""
        if self.finished:
            return
        self._received += len(data)
        event = json.loads(data)
        match event.get("type", "error"):
            case "content_block_delta":
                if field := FIELDS.get(event["delta"]["type"]):
                    self._pieces[event["index"]][field].append(event["delta"][field])
                    self._written += len(event["delta"][field])
                    if self._hear and field in ("text", "thinking"):
                        self._hear("text" if field == "text" else "thinking", event["delta"][field])
            case "content_block_start":
                self._starts[event["index"]] = event["content_block"]
                self._pieces[event["index"]] = defaultdict(list)
            case "message_start":
                self._count(event["message"].get("usage"))
            case "message_delta":
                self.ending |= {name: value for name, value in event["delta"].items() if value}
                self._count(event.get("usage"))
            case "message_stop":
                self.finished = "stop_reason" in self.ending
            case "error":
                self.error = event

    def blocks(self) -> list[dict[str, Any]]:
        """A tool's arguments are left as text, under `partial_json`."""
        return [
            start | {field: _join([start.get(field) or "", *pieces]) for field, pieces in self._pieces[index].items()}
            for index, start in self._starts.items()
        ]

    def usage(self, request_chars: int) -> Usage:
        """Where the provider has not counted, as when a stream breaks, an estimate stands in."""
        counts = dict(self._counts)
        if not (self.finished and counts.get("output_tokens")):
            counts["output_tokens"] = max(counts.get("output_tokens", 0), self._written // CHARS_PER_TOKEN)
        if self._starts and sum(counts.values()) == counts["output_tokens"]:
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

"""A provider's blocks and stop reason as a `Reply` whose parts are safe to store, run and send back."""

import json
import re
import secrets
from typing import Any

from perdure.models.arguments import checked_arguments, parse_arguments
from perdure.models.base import ModelError, Reply, Stop
from perdure.models.conversation import Call, Prose, Said, Thinking
from perdure.schema.usage import Usage
from perdure.text import clean, shorten

Block = dict[str, Any]

STOPS: dict[str, Stop] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "tool_use": "calls",
    "pause_turn": "paused",
    "compaction": "paused",
    "max_tokens": "cut_off",
    "refusal": "refusal",
}
WHOLE = ("done", "calls", "paused")
THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
IDENTIFIER = re.compile(r"[A-Za-z0-9_-]{1,128}")


def interpret(blocks: list[Block], ending: dict[str, Any], usage: Usage, sent: bytes) -> Reply:
    """`sent` is the request, whose call ids must not come again."""
    reason = ending["stop_reason"]
    if reason == "model_context_window_exceeded":
        raise ModelError("overflow", "The reply ran into the end of the model's context window.", usage=usage)
    if reason == "server_timeout":
        raise ModelError("transient", "The provider timed out before the reply was complete.", usage=usage)
    if reason not in STOPS:
        return Reply([], "malformed", usage, f"the provider stopped it with {shorten(ascii(reason), 80)}")
    stop = STOPS[reason]
    if stop not in WHOLE:
        return Reply(_parts(blocks, None), stop, usage, _detail(stop, ending))
    try:
        calls = _calls(blocks, sent)
    except ValueError as error:
        return Reply(_parts(blocks, None), "malformed", usage, str(error))
    if stop == "calls" and not calls:
        return Reply(_parts(blocks, None), "malformed", usage, "it stopped to use a tool, but called none")
    return Reply(_parts(blocks, calls), "calls" if calls else stop, usage)


def _detail(stop: Stop, ending: dict[str, Any]) -> str:
    if stop == "cut_off":
        return "it reached the limit on output tokens"
    details = ending.get("stop_details") or {}
    return shorten(clean(details.get("explanation") or details.get("category") or "no reason was given"), 500)


def _calls(blocks: list[Block], sent: bytes) -> dict[int, Call]:
    """Every call, by its block's index, or a `ValueError` if any one is unusable."""
    calls: dict[int, Call] = {}
    ids: set[str] = set()
    for index, block in enumerate(blocks):
        if block["type"] != "tool_use":
            continue
        name, call_id = block.get("name"), block.get("id")
        if not _is_identifier(name):
            raise ValueError(f"{shorten(ascii(name), 80)} cannot be a tool's name")
        if not _is_identifier(call_id) or call_id in ids or f'id":"{call_id}"'.encode() in sent:
            call_id = f"toolu_{secrets.token_hex(12)}"
        try:
            calls[index] = Call(id=call_id, name=name, arguments=_input(block))
        except ValueError as error:
            raise ValueError(f"in the call to {name}, {error}") from None
        ids.add(calls[index].id)
    return calls


def _is_identifier(value: Any) -> bool:
    return isinstance(value, str) and IDENTIFIER.fullmatch(value) is not None


def _input(block: Block) -> dict[str, Any]:
    text = block.get("partial_json")
    return parse_arguments(text) if text else checked_arguments(block.get("input", {}))


def _parts(blocks: list[Block], calls: dict[int, Call] | None) -> list[Said]:
    """`calls` is None for a reply that is not whole.

    A signature covers all that precedes its block, so no thought is kept once anything has been changed or dropped.
    """
    parts: list[Said] = []
    intact = True
    for index, block in enumerate(blocks):
        part: Said | None
        if block["type"] == "text":
            text = clean(block["text"])
            part = Prose(text=text) if text.strip() else None
            intact &= text == block["text"]
        elif block["type"] == "tool_use":
            part = calls[index] if calls else None
            intact &= part is not None and part.id == block.get("id") and not _was_cleaned(part)
        else:
            part = _opaque(block, whole=calls is not None) if intact else None
        intact &= part is not None
        parts += [part] if part else []
    while parts and isinstance(last := parts[-1], Thinking) and last.block["type"] in THOUGHTS:
        parts.pop()  # The API refuses a turn that ends in thinking.
    return parts


def _was_cleaned(call: Call) -> bool:
    return "\ufffd" in json.dumps(call.arguments, ensure_ascii=False)


def _opaque(block: Block, whole: bool) -> Thinking | None:
    """Thinking, or a kind of block not known here: it goes back exactly as it came, or not at all."""
    signed = block["type"] in THOUGHTS and (block.get("signature") or block.get("data"))
    if not (whole or signed):
        return None
    try:
        if "partial_json" in block:
            block = {name: value for name, value in block.items() if name != "partial_json"} | {"input": _input(block)}
        return Thinking(block=block) if checked_arguments(block) == block else None
    except ValueError:
        return None

"""The conversation as Chat Completions writes it, and a reply as it streams one."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json

from perdure.models.conversation import Call, CallResult, Thinking, ToolSpec, Turn
from perdure.models.stream import Stream
from perdure.models.wire import EMPTY, UNSEEN, Json, Load, Wire, data_url, images_of, present, prose_of, result_text

REASONING = ("reasoning_content", "reasoning")
"""Servers differ on the name, and each wants its own back."""
STOPS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}


def function(tool: ToolSpec) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": {"properties": {}, **tool.input_schema}}


def _head(system: str, tools: Sequence[ToolSpec]) -> Json:
    functions = [{"type": "function", "function": function(tool)} for tool in tools]
    return {**present(tools=functions), "messages": [{"role": "system", "content": system}] if system.strip() else []}


async def _turn(turn: Turn, load: Load | None) -> list[Json]:
    if turn.role == "assistant":
        return [_reply(turn)]
    results = [part for part in turn.parts if isinstance(part, CallResult)]
    messages: list[Json] = [{"role": "tool", "tool_call_id": r.call_id, "content": result_text(r)} for r in results]
    # A tool's message can hold only text, so its images follow in the user's.
    words, images = prose_of(turn.parts), images_of(turn.parts)
    if images and load:
        shown = [{"type": "image_url", "image_url": {"url": await data_url(image, load)}} for image in images]
        text = [{"type": "text", "text": words}] if words else []
        messages.append({"role": "user", "content": [*text, *shown]})
    elif words or images or not messages:
        messages.append({"role": "user", "content": "\n\n".join([words, *[UNSEEN] * len(images)]).strip() or EMPTY})
    return messages


def _reply(turn: Turn) -> Json:
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": to_json(call.arguments).decode()},
        }
        for call in turn.parts
        if isinstance(call, Call)
    ]
    thoughts = [part.block for part in turn.parts if isinstance(part, Thinking)]
    reasoning = {block["field"]: block["thinking"] for block in thoughts if block.get("field") in REASONING}
    content = prose_of(turn.parts) or ("" if calls else EMPTY)
    return {"role": "assistant", "content": content, **reasoning, **present(tool_calls=calls)}


WIRE = Wire(_head, _turn)


class Chunks(Stream):
    def take(self, data: str) -> None:
        if data.strip() == "[DONE]":
            return
        chunk = json.loads(data)
        if chunk.get("error") or chunk.get("object") == "error":
            self.error = chunk
            return
        self._count_of(chunk)
        for choice in (chunk.get("choices") or [])[:1]:
            self._add(choice.get("delta") or {})
            if reason := choice.get("finish_reason"):
                self._finish(reason)

    def take_whole(self, body: Json) -> None:
        choice = body["choices"][0]
        calls = [call | {"index": index} for index, call in enumerate(choice["message"].get("tool_calls") or [])]
        self._count_of(body)
        self._add(choice["message"] | {"tool_calls": calls})
        self._finish(choice.get("finish_reason") or "stop")

    def _count_of(self, chunk: Json) -> None:
        if usage := chunk.get("usage"):
            self.count_whole(
                usage.get("prompt_tokens"), usage.get("prompt_tokens_details"), usage.get("completion_tokens")
            )

    def _add(self, delta: Json) -> None:
        if name := next((name for name in REASONING if delta.get(name)), None):
            self.open("thinking", {"type": "thinking", "field": name})
            self.write("thinking", "thinking", delta[name])
        if words := delta.get("content") or delta.get("refusal"):
            self.open("text", {"type": "text", "refused": bool(delta.get("refusal"))})
            self.write("text", "text", words)
        for call in delta.get("tool_calls") or []:
            self._add_call(call, call.get("function") or {})

    def _add_call(self, call: Json, function: Json) -> None:
        """Some servers number every call 0, so a new name with a new id begins one too."""
        number = call.get("index")
        latest: Any = next((key for key in reversed(self.starts) if isinstance(key, tuple) and key[0] == number), None)
        if latest is None or (function.get("name") and call.get("id") not in (None, "", self.starts[latest]["id"])):
            latest = (number, len(self.starts))
        block = self.open(latest, {"type": "tool_use", "id": call.get("id"), "name": None})
        block["name"] = block["name"] or function.get("name")
        arguments = function.get("arguments") or ""
        self.write(latest, "partial_json", arguments if isinstance(arguments, str) else to_json(arguments).decode())

    def _finish(self, reason: str) -> None:
        """The count of tokens is still to come."""
        self.finished = True
        if reason == "error":
            self.error = {"message": "the reply broke off"}
        elif self.starts.get("text", {}).get("refused"):
            self.refuse("".join(self.pieces["text"]["text"]))
        else:
            self.ending = {"stop_reason": STOPS.get(reason, reason)}

    def blocks(self) -> list[Json]:
        """In the order that every other API keeps, however the pieces came."""
        return sorted(super().blocks(), key=lambda block: ("thinking", "text", "tool_use").index(block["type"]))

"""The conversation as the Responses API writes it, and a reply as it streams one. Nothing is stored at OpenAI."""

import json
from collections.abc import Sequence

from pydantic_core import to_json

from perdure.models.completions import function
from perdure.models.conversation import Call, CallResult, Part, Prose, Thinking, ToolSpec, Turn
from perdure.models.stream import Stream
from perdure.models.wire import EMPTY, UNSEEN, Json, Load, Wire, data_url, images_of, present, prose_of, result_text

STOPS = {"max_output_tokens": "max_tokens", "content_filter": "refusal"}


def _head(system: str, tools: Sequence[ToolSpec]) -> Json:
    # Strict mode is the default here, and refuses a schema that has optional arguments.
    functions = [{"type": "function", **function(tool), "strict": False} for tool in tools]
    return {**present(instructions=system.strip() and system, tools=functions), "input": []}


async def _turn(turn: Turn, load: Load | None) -> list[Json]:
    if turn.role == "assistant":
        return [item for part in turn.parts if (item := _item(part))] or [_said(EMPTY)]
    items: list[Json] = [
        {"type": "function_call_output", "call_id": part.call_id, "output": result_text(part)}
        for part in turn.parts
        if isinstance(part, CallResult)
    ]
    content = [_text(words)] if (words := prose_of(turn.parts)) else []
    for image in images_of(turn.parts):
        shown = load and {"type": "input_image", "detail": "auto", "image_url": await data_url(image, load)}
        content.append(shown or _text(UNSEEN))
    if content or not items:
        items.append({"type": "message", "role": "user", "content": content or [_text(EMPTY)]})
    return items


def _item(part: Part) -> Json | None:
    match part:
        case Prose() if part.text.strip():
            return _said(part.text)
        case Thinking() if part.block.get("encrypted_content"):
            return part.block
        case Call():
            arguments = to_json(part.arguments).decode()
            return {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": arguments}
    return None


def _said(text: str) -> Json:
    return {"type": "message", "role": "assistant", "content": text}


def _text(text: str) -> Json:
    return {"type": "input_text", "text": text}


WIRE = Wire(_head, _turn)


class Events(Stream):
    """Pieces are only for watchers, and for the cost of a stream that breaks. The last event holds the whole reply."""

    output: Sequence[Json] = ()

    def take(self, data: str) -> None:
        event = json.loads(data)
        match event.get("type", "error").removeprefix("response."):
            case "output_text.delta":
                self._piece("text", event["delta"])
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                self._piece("thinking", event["delta"])
            case "function_call_arguments.delta":
                self._piece("partial_json", event["delta"])
            case "completed" | "incomplete":
                self._finish(event["response"])
            case "failed":
                self.error = {"error": event["response"].get("error") or "the reply failed"}
            case "error":
                self.error = event

    def take_whole(self, body: Json) -> None:
        self._finish(body)

    def _piece(self, field: str, text: str) -> None:
        self.open(field, {})
        self.write(field, field, text)

    def _finish(self, response: Json) -> None:
        usage, why = response.get("usage") or {}, (response.get("incomplete_details") or {}).get("reason")
        self.count_whole(usage.get("input_tokens"), usage.get("input_tokens_details"), usage.get("output_tokens"))
        self.output, self.finished = response["output"], True
        self.ending = {"stop_reason": STOPS.get(why, why) if why else "end_turn"}
        for item in self.output:
            for part in item["content"] if item["type"] == "message" else ():
                if part["type"] == "refusal":
                    self.refuse(part["refusal"])

    def blocks(self) -> list[Json]:
        return [block for item in self.output if (block := _block(item))]


def _block(item: Json) -> Json | None:
    match item["type"]:
        case "message":
            return {"type": "text", "text": "".join(part.get("text") or "" for part in item["content"])}
        case "function_call":
            return {"type": "tool_use", "id": item["call_id"], "name": item["name"], "partial_json": item["arguments"]}
        case "reasoning":
            return item
    return None

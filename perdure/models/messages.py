"""The conversation as the Messages API writes it."""

from collections.abc import Sequence

from perdure.models.conversation import Call, CallResult, Image, Part, Prose, Shown, Thinking, ToolSpec, Turn
from perdure.models.wire import EMPTY, UNSEEN, Json, Load, Wire, base64_of, present

BREAKPOINT = {"type": "ephemeral"}


def _head(system: str, tools: Sequence[ToolSpec]) -> Json:
    prefix = present(
        system=system.strip() and [{**_text(system), "cache_control": BREAKPOINT}],
        tools=[tool.model_dump() for tool in tools],
    )
    # The top-level breakpoint follows the last message by itself, so no earlier message ever changes.
    return {"cache_control": BREAKPOINT, **prefix, "messages": []}


async def _turn(turn: Turn, load: Load | None) -> list[Json]:
    content = [block for part in turn.parts for block in await _blocks(part, load)]
    return [{"role": turn.role, "content": content or [_text(EMPTY)]}]


async def _blocks(part: Part, load: Load | None) -> list[Json]:
    match part:
        case Prose():
            return [_text(part.text)] if part.text.strip() else []
        case Thinking():
            return [part.block]
        case Call():
            return [{"type": "tool_use", "id": part.id, "name": part.name, "input": part.arguments}]
        case Shown():
            return [await _image(image, load) for image in part.images]
        case CallResult():
            content = [_text(part.text)] if part.text.strip() else []
            content += [await _image(image, load) for image in part.images]
            result = {"type": "tool_result", "tool_use_id": part.call_id, "content": content or [_text(EMPTY)]}
            return [{**result, "is_error": True} if part.is_error else result]


async def _image(image: Image, load: Load | None) -> Json:
    if load is None:
        return _text(UNSEEN)
    source = {"type": "base64", "media_type": image.media_type, "data": await base64_of(image, load)}
    return {"type": "image", "source": source}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


WIRE = Wire(_head, _turn)

"""A request as the bytes that the Messages API takes. Each piece is encoded once, and only joined for each call."""

import base64
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from pydantic_core import to_json

from perdure.errors import PerdureError
from perdure.models.base import ModelError, Request
from perdure.models.conversation import Call, CallResult, Image, Part, Prose, Thinking, ToolSpec, Turn
from perdure.text import clean_json

Load = Callable[[str], Awaitable[bytes]]

BREAKPOINT = {"type": "ephemeral"}
EMPTY = "(empty)"
"""The API refuses an empty message, and an empty error."""
UNSEEN = "(an image, which this model cannot see)"
HEADS_KEPT = 1024

_heads: dict[str, tuple[list[ToolSpec], bytes]] = {}


async def encode(request: Request, options: dict[str, Any], sees: bool) -> bytes:
    """The top-level breakpoint follows the last message by itself, so no earlier message ever changes."""
    load = request.blob if sees else None
    opening = to_json({**options, "stream": True, "cache_control": BREAKPOINT})[:-1]
    pieces = [opening, _head(request.system, request.tools), b',"messages":[']
    for turn in request.turns:
        usable = turn.encoded if load or b'{"type":"image"' not in (turn.encoded or b"") else None
        pieces += usable or await _turn(turn, load), b","
    pieces[-1] = b"]}"
    return b"".join(pieces)


def _head(system: str, tools: Sequence[ToolSpec]) -> bytes:
    known = _heads.pop(system, None)
    if known is None or known[0] != list(tools):
        fields = {
            "system": [{**_text(system), "cache_control": BREAKPOINT}] if system.strip() else [],
            "tools": [tool.model_dump() for tool in tools],
        }
        known = list(tools), b"".join(b',"%b":%b' % (k.encode(), _json(v)) for k, v in fields.items() if v)
    _heads[system] = known
    if len(_heads) > HEADS_KEPT:
        del _heads[next(iter(_heads))]
    return known[1]


async def _turn(turn: Turn, load: Load | None) -> bytes:
    content = [await _block(part, load) for part in turn.parts if not isinstance(part, Prose) or part.text.strip()]
    encoded = _json({"role": turn.role, "content": content or [_text(EMPTY)]})
    # A placeholder is never kept, since the next model to be given this turn may see.
    if load or not any(isinstance(part, CallResult) and part.images for part in turn.parts):
        turn.encoded = encoded
    return encoded


async def _block(part: Part, load: Load | None) -> dict[str, Any]:
    match part:
        case Prose():
            return _text(part.text)
        case Thinking():
            return part.block
        case Call():
            return {"type": "tool_use", "id": part.id, "name": part.name, "input": part.arguments}
        case CallResult():
            content = [_text(part.text)] if part.text.strip() else []
            content += [await _image(image, load) for image in part.images]
            result = {"type": "tool_result", "tool_use_id": part.call_id, "content": content or [_text(EMPTY)]}
            return {**result, "is_error": True} if part.is_error else result


async def _image(image: Image, load: Load | None) -> dict[str, Any]:
    if load is None:
        return _text(UNSEEN)
    try:
        data = base64.b64encode(await load(image.blob)).decode()
    except PerdureError as error:
        raise ModelError("transient", f"An image could not be loaded: {error}") from error
    return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": data}}


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _json(value: Any) -> bytes:
    return to_json(clean_json(value))

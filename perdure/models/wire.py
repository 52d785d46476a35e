"""A request as the bytes that an API takes. Each piece is encoded once, and only joined for each call."""

import base64
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

from perdure.errors import PerdureError
from perdure.models.base import ModelError, Request
from perdure.models.conversation import CallResult, Image, Part, Prose, Shown, ToolSpec, Turn
from perdure.text import clean_json

Load = Callable[[str], Awaitable[bytes]]
Json = dict[str, Any]

EMPTY = "(empty)"
"""Providers refuse an empty message, and an empty error."""
UNSEEN = "(an image, which this model cannot see)"
HEADS_KEPT = 1024


@dataclass(frozen=True, eq=False)
class Wire:
    """One API's way of writing a conversation."""

    head: Callable[[str, Sequence[ToolSpec]], Json]
    """The fields that the system prompt and the tools make. The last is the list that the turns are added to."""
    turn: Callable[[Turn, Load | None], Awaitable[list[Json]]]
    _heads: dict[str, tuple[list[ToolSpec], bytes]] = field(default_factory=dict)

    async def encode(self, request: Request, options: Json, sees: bool) -> bytes:
        load = request.blob if sees else None
        head, form = self._head(request.system, request.tools), (self, load is not None)
        turns: list[bytes] = []
        for turn in request.turns:
            if turn.encoded is None or turn.encoded[0] != form:
                turn.encoded = form, _json(await self.turn(turn, load))[1:-1]
            turns += b",", turn.encoded[1]
        opening = to_json({**options, "stream": True})[:-1]
        return b"".join((opening, b",", head, *turns[head.endswith(b"[") :], b"]}"))

    def _head(self, system: str, tools: Sequence[ToolSpec]) -> bytes:
        known = self._heads.pop(system, None)
        if known is None or known[0] != list(tools):
            known = list(tools), _json(self.head(system, tools))[1:-2]
        self._heads[system] = known
        if len(self._heads) > HEADS_KEPT:
            del self._heads[next(iter(self._heads))]
        return known[1]


def present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}


def prose_of(parts: Sequence[Part]) -> str:
    return "\n\n".join(part.text for part in parts if isinstance(part, Prose) and part.text.strip())


def images_of(parts: Sequence[Part]) -> list[Image]:
    """Those of results and of people alike."""
    return [image for part in parts if isinstance(part, CallResult | Shown) for image in part.images]


def result_text(result: CallResult) -> str:
    """For an API whose results have no mark of failure."""
    text = result.text if result.text.strip() else EMPTY
    return f"[error]\n{text}" if result.is_error else text


async def base64_of(image: Image, load: Load) -> str:
    try:
        return base64.b64encode(await load(image.blob)).decode()
    except PerdureError as error:
        raise ModelError("transient", f"An image could not be loaded: {error}") from error


async def data_url(image: Image, load: Load) -> str:
    return f"data:{image.media_type};base64,{await base64_of(image, load)}"


def _json(value: Any) -> bytes:
    return to_json(clean_json(value))

"""The conversation in Perdure's own terms. It becomes a provider's only at the call."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from perdure.schema.base import Record


class Prose(Record):
    type: Literal["text"] = "text"
    text: str


class Thinking(Record):
    """A provider's reasoning block, to be sent back exactly as it came."""

    type: Literal["thinking"] = "thinking"
    block: dict[str, Any]


class Call(Record):
    type: Literal["call"] = "call"
    id: str
    """The provider's id, which pairs the call with its result."""
    name: str
    arguments: dict[str, Any]


class Image(Record):
    media_type: str
    blob: str
    """The SHA-256 of its bytes."""


class CallResult(Record):
    type: Literal["result"] = "result"
    call_id: str
    text: str
    images: list[Image] = Field(default=[])
    is_error: bool = False


class Shown(Record):
    """Images from a person."""

    type: Literal["shown"] = "shown"
    images: list[Image]


Said = Annotated[Prose | Thinking | Call, Field(discriminator="type")]
Part = Annotated[Prose | Thinking | Call | CallResult | Shown, Field(discriminator="type")]


class ToolSpec(Record):
    name: str
    description: str
    input_schema: dict[str, Any]


@dataclass(slots=True)
class Turn:
    """Never changed once made, so a model may keep its wire form in `encoded` and convert it only once."""

    role: Literal["user", "assistant"]
    parts: list[Part]
    encoded: Annotated[Any, Field(exclude=True)] = field(default=None, compare=False, repr=False)
    """Which form it is, and its bytes."""

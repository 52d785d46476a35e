"""What the cycle asks of a model."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from perdure.models.conversation import Prose, Said, ToolSpec, Turn
from perdure.schema.deltas import Part
from perdure.schema.usage import Usage

Stop = Literal["done", "calls", "paused", "cut_off", "malformed", "refusal"]
"""`paused` is sent back as it is. Only `calls` has a `Call` among its parts."""

Trouble = Literal["transient", "credentials", "quota", "overflow", "rejected"]


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    turns: Sequence[Turn]
    tools: Sequence[ToolSpec] = ()
    blob: Callable[[str], Awaitable[bytes]] | None = None
    """Loads an image's bytes."""
    max_tokens: int | None = None
    """A tighter limit on the reply than the setting's."""
    hear: Callable[[Part, str], None] | None = None
    """Is handed each piece of prose or thinking as it arrives, raw. It returns at once."""
    abandoned: Callable[[Usage], None] | None = None
    """Is handed what the call has cost so far, if it is cancelled."""


@dataclass(frozen=True, slots=True)
class Reply:
    parts: list[Said]
    """Cleaned, and fit to be sent back in any later request. May be empty."""
    stop: Stop
    usage: Usage
    detail: str = ""

    @property
    def prose(self) -> str:
        return "\n".join(part.text for part in self.parts if isinstance(part, Prose))


class ModelError(Exception):
    """No usable reply. `usage` is what the attempt cost all the same."""

    def __init__(
        self, trouble: Trouble, message: str, *, retry_after: float | None = None, usage: Usage | None = None
    ) -> None:
        super().__init__(message)
        self.trouble: Trouble = trouble
        self.retry_after = retry_after
        self.usage = usage or Usage()


class Model(Protocol):
    async def reply(self, request: Request) -> Reply:
        """One attempt, with no retry. Raises nothing but `ModelError`."""

    async def window(self) -> int:
        """The most tokens that a request may hold."""

"""Seats that are code. A seat is any `Model`: these are the makings of one."""

from collections.abc import Callable
from typing import Any

from perdure.models.base import Reply, Request
from perdure.models.conversation import Call, Prose
from perdure.schema.usage import Usage

WINDOW = 100_000_000
_FREE = Usage()
SILENCE = Reply([], "done", _FREE)
"""What code has to say when it is asked for prose, as a coach or a summariser is."""


def calling(request: Request, tool: str, /, **arguments: Any) -> Reply:
    return Reply([Call(id=f"call_{len(request.turns)}", name=tool, arguments=arguments)], "calls", _FREE)


def saying(text: str) -> Reply:
    """A claim of completion."""
    return Reply([Prose(text=text)], "done", _FREE)


class Seat:
    """A function from a request to a move."""

    def __init__(self, choose: Callable[[Request], Reply]) -> None:
        self._choose = choose

    async def window(self) -> int:
        return WINDOW

    async def reply(self, request: Request) -> Reply:
        return self._choose(request) if request.tools else SILENCE

"""What stands in for a workspace when a job runs in a world."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from perdure.schema.checks import Finding, WorldCheck

if TYPE_CHECKING:
    from perdure.tools.base import Tool


class Surroundings(Protocol):
    """One agent's side of a world. Several may share what lies behind them."""

    def tools(self) -> Mapping[str, "Tool"]:
        """By name. They take the place of all the built-in ones but `ask`. Called several times a cycle."""

    async def sense(self) -> list[str]:
        """What the agent is told as a cycle opens. It need not be true."""

    async def look(self, check: WorldCheck) -> Finding:
        """The evidence, for a tool's promise or for the goal."""

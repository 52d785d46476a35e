"""The client's part for standing rules."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from perdure.client.connection import Connection, route
from perdure.schema.base import Page, validated
from perdure.schema.lore import Lore, LoreSpec


@dataclass(frozen=True)
class Rules:
    _connection: Connection

    async def add(
        self, text: str, *, agent: str | None = None, workspace: str | Path | None = None, job: str | None = None
    ) -> Lore:
        """For everyone, unless one of the three is named."""
        folder = workspace and str(Path(workspace).absolute())
        spec = validated(LoreSpec, {"text": text, "agent": agent, "workspace": folder, "job": job})
        return await self._connection.call(Lore, "POST", route("lore"), spec)

    def list(self, *, agent: str | None = None, job: str | None = None) -> AsyncIterator[Lore]:
        return self._connection.pages(Page[Lore], route("lore"), agent=agent, job=job)

    async def remove(self, rule: int) -> None:
        await self._connection.send("DELETE", route("lore", str(rule)))

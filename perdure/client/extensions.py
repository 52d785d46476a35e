"""The client's part for extensions."""

from collections.abc import Sequence
from dataclasses import dataclass

from perdure.client.connection import Connection, route
from perdure.schema.base import Page
from perdure.schema.extensions import ProcessExtensions


@dataclass(frozen=True)
class Extensions:
    _connection: Connection

    async def list(self) -> Sequence[ProcessExtensions]:
        return (await self._connection.call(Page[ProcessExtensions], "GET", route("extensions"))).items

    async def reload(self) -> Sequence[ProcessExtensions]:
        return (await self._connection.call(Page[ProcessExtensions], "POST", route("extensions", "reload"))).items

"""The client's part for roles."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from perdure.client.connection import Connection, route
from perdure.schema.base import Page
from perdure.schema.roles import Role, RoleSummary


@dataclass(frozen=True)
class Roles:
    _connection: Connection

    async def get(self, name: str) -> Role:
        return await self._connection.call(Role, "GET", route("roles", name))

    def list(self) -> AsyncIterator[RoleSummary]:
        return self._connection.pages(Page[RoleSummary], route("roles"))

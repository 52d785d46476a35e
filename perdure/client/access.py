"""The client's parts for secrets and tokens."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from perdure.client.connection import Connection, route
from perdure.schema.access import Scope, Secret, Token
from perdure.schema.base import Page


@dataclass(frozen=True)
class Secrets:
    _connection: Connection

    async def put(self, name: str, value: str) -> Secret:
        return await self._connection.call(Secret, "PUT", route("secrets", name), {"value": value})

    def list(self) -> AsyncIterator[Secret]:
        return self._connection.pages(Page[Secret], route("secrets"))

    async def delete(self, name: str) -> None:
        await self._connection.send("DELETE", route("secrets", name))


@dataclass(frozen=True)
class Tokens:
    _connection: Connection

    async def create(self, name: str, scope: Scope) -> Token:
        return await self._connection.call(Token, "POST", route("tokens"), {"name": name, "scope": scope})

    def list(self) -> AsyncIterator[Token]:
        return self._connection.pages(Page[Token], route("tokens"))

    async def revoke(self, name: str) -> None:
        await self._connection.send("DELETE", route("tokens", name))

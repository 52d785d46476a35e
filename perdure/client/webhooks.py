"""The client's parts for hooks and notifiers."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

from perdure.client.connection import Connection, route
from perdure.schema.base import Page, validated
from perdure.schema.webhooks import Hook, HookSpec, Notification, Notifier, NotifierSpec


@dataclass(frozen=True)
class Hooks:
    _connection: Connection

    async def put(self, name: str, /, **fields: Any) -> Hook:
        """`fields` are those of `HookSpec`. A new hook comes with its `secret`."""
        return await self._connection.call(Hook, "PUT", route("hooks", name), validated(HookSpec, fields))

    def list(self) -> AsyncIterator[Hook]:
        return self._connection.pages(Page[Hook], route("hooks"))

    async def delete(self, name: str) -> None:
        await self._connection.send("DELETE", route("hooks", name))

    async def pause(self, name: str) -> Hook:
        return await self._connection.call(Hook, "POST", route("hooks", name, "pause"))

    async def resume(self, name: str) -> Hook:
        return await self._connection.call(Hook, "POST", route("hooks", name, "resume"))


@dataclass(frozen=True)
class Notifiers:
    _connection: Connection

    async def put(self, name: str, /, **fields: Any) -> Notifier:
        """`fields` are those of `NotifierSpec`. A new notifier comes with its `secret`."""
        return await self._connection.call(Notifier, "PUT", route("notifiers", name), validated(NotifierSpec, fields))

    def list(self) -> AsyncIterator[Notifier]:
        return self._connection.pages(Page[Notifier], route("notifiers"))

    async def delete(self, name: str) -> None:
        await self._connection.send("DELETE", route("notifiers", name))

    async def test(self, name: str) -> Notification:
        return await self._connection.call(Notification, "POST", route("notifiers", name, "test"))

    async def retry(self, name: str) -> Sequence[str]:
        """Try again the notifications that were given up, and give their ids."""
        return (await self._connection.call(Page[str], "POST", route("notifiers", name, "retry"))).items

    def history(self, name: str) -> AsyncIterator[Notification]:
        """Newest first."""
        return self._connection.pages(Page[Notification], route("notifiers", name, "history"))

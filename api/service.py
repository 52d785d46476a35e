"""What every request may use, and who is asking."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel

from activities.dispatch import Dispatcher
from activities.intake import Intake
from api.feeds import Feeds
from perdure.errors import Forbidden
from perdure.extensions.following import Follower
from perdure.home import Home
from perdure.memory.index import Index
from perdure.schema.access import SCOPES, Scope
from perdure.secrets import Vault
from perdure.settings import Settings
from perdure.store import Database, Session, access
from perdure.store.changes import Changes

M = TypeVar("M", bound=BaseModel)


class Service:
    def __init__(self, settings: Settings, database: Database, dispatcher: Dispatcher, stop: asyncio.Event) -> None:
        self.settings = settings
        self.database = database
        self.dispatcher = dispatcher
        self.stop = stop
        self.home = Home(settings)
        self.host = self.home.host()
        self.token = self.home.token()
        self.vault = Vault(settings)
        self.memory = Index(settings, database)
        self.intake = Intake(settings, database, dispatcher, self.vault)
        self.extensions = Follower(settings, database, self.vault)
        self.changes = Changes(database.url)
        self.feeds = Feeds(database, self.changes, stop)
        self._errands: set[asyncio.Task[Any]] = set()

    def wake_soon(self, jobs: list[str]) -> None:
        """For when there may be too many to keep the caller waiting."""
        errand = asyncio.create_task(self.dispatcher.wake(jobs))
        self._errands.add(errand)
        errand.add_done_callback(self._errands.discard)

    async def masked(self, model: M) -> M:
        """What people send is stored with its secrets masked, like all else."""
        await self.vault.refresh(self.database)
        return self.vault.mask.scrub(model)[0]


@dataclass(frozen=True)
class Caller:
    service: Service
    name: str
    scope: Scope

    @property
    def database(self) -> Database:
        return self.service.database

    def require(self, scope: Scope, what: str = "this") -> None:
        if SCOPES.index(self.scope) < SCOPES.index(scope):
            raise Forbidden(f"{what} needs the {scope} scope, and the token {self.name} has {self.scope}")

    async def audit(self, session: Session, action: str, subject: str, **detail: Any) -> None:
        await access.audit(session, self.name, action, subject, **detail)


def _with_scope(scope: Scope) -> Callable[[Request], Awaitable[Caller]]:
    async def caller(request: Request) -> Caller:
        known: Caller = request.scope["caller"]
        known.require(scope)
        return known

    return caller


Reader = Annotated[Caller, Depends(_with_scope("read"))]
Operator = Annotated[Caller, Depends(_with_scope("operate"))]
Admin = Annotated[Caller, Depends(_with_scope("admin"))]

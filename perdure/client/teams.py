"""The client's part for teams, and for mail between agents."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from perdure.client.connection import Connection, route
from perdure.schema.base import Page, validated
from perdure.schema.jobs import Job
from perdure.schema.teams import LedgerEntry, Letter, LetterSpec, Team, TeamSpec


@dataclass(frozen=True)
class Teams:
    _connection: Connection

    async def start(self, **fields: Any) -> Job:
        """`fields` are those of `TeamSpec`. Gives the team's own job."""
        team = validated(TeamSpec, fields)
        # A member's dials that were left out must stay so, or they would override its role's.
        spec = team.model_dump(mode="json", exclude_unset=True, by_alias=True) | {"job": team.job}
        return await self._connection.create(Job, route("teams"), spec)

    async def get(self, team: str) -> Team:
        return await self._connection.call(Team, "GET", route("teams", team))

    def list(self) -> AsyncIterator[Job]:
        return self._connection.pages(Page[Job], route("teams"))

    def ledger(self, team: str) -> AsyncIterator[LedgerEntry]:
        return self._connection.pages(Page[LedgerEntry], route("teams", team, "ledger"))

    async def revoke_key(self, agent: str) -> None:
        await self._connection.send("DELETE", route("agents", agent, "keys"))

    async def message(self, agent: str, text: str) -> Letter:
        letter = validated(LetterSpec, {"text": text})
        return await self._connection.call(Letter, "POST", route("agents", agent, "messages"), letter)

    def messages(self, agent: str) -> AsyncIterator[Letter]:
        return self._connection.pages(Page[Letter], route("agents", agent, "messages"))

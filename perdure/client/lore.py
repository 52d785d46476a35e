"""The client's parts for standing rules and proposed goals."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from perdure.client.connection import CheckLike, Connection, as_checks, route
from perdure.schema.base import Page, validated
from perdure.schema.lore import Lore, LoreSpec
from perdure.schema.proposals import Proposal, ProposalDecision, ProposalStatus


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


@dataclass(frozen=True)
class Proposals:
    _connection: Connection

    def list(self, status: ProposalStatus = "pending") -> AsyncIterator[Proposal]:
        return self._connection.pages(Page[Proposal], route("proposals"), status=status)

    async def accept(self, proposal: int, checks: Sequence[CheckLike] = ()) -> Proposal:
        return await self._decide(proposal, validated(ProposalDecision, {"approve": True, "checks": as_checks(checks)}))

    async def decline(self, proposal: int) -> Proposal:
        return await self._decide(proposal, ProposalDecision(approve=False))

    async def _decide(self, proposal: int, decision: ProposalDecision) -> Proposal:
        return await self._connection.call(Proposal, "POST", route("proposals", str(proposal)), decision)

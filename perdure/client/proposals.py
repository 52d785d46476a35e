"""The client's part for the goals that agents propose."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from perdure.client.connection import CheckLike, Connection, as_checks, route
from perdure.schema.base import Page, validated
from perdure.schema.proposals import Proposal, ProposalDecision, ProposalStatus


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

"""The client's part for what jobs ask of people."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any, Literal

from perdure.client.connection import Connection, route
from perdure.schema.approvals import Approval, ApprovalStatus, Decision
from perdure.schema.base import Page, validated


@dataclass(frozen=True)
class Approvals:
    _connection: Connection

    def list(
        self, job: str | None = None, status: Literal[ApprovalStatus, "all"] = "pending"
    ) -> AsyncIterator[Approval]:
        return self._connection.pages(Page[Approval], route("approvals"), job=job, status=status)

    async def approve(self, approval: str, reason: str | None = None) -> Approval:
        return await self._decide(approval, approve=True, reason=reason)

    async def deny(self, approval: str, reason: str | None = None) -> Approval:
        return await self._decide(approval, approve=False, reason=reason)

    async def answer(self, question: str, answer: str) -> Approval:
        return await self._decide(question, answer=answer)

    async def _decide(self, approval: str, **decision: Any) -> Approval:
        return await self._connection.call(
            Approval, "POST", route("approvals", approval), validated(Decision, decision)
        )

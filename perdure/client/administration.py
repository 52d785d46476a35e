"""The client's parts for agents, approvals, secrets and tokens."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any, Literal

from perdure.client.connection import Connection, route
from perdure.schema.access import Scope, Secret, Token
from perdure.schema.agents import Agent, AgentChange
from perdure.schema.approvals import Approval, ApprovalStatus, Decision
from perdure.schema.base import Page, validated


@dataclass(frozen=True)
class Agents:
    _connection: Connection

    async def put(self, name: str, /, **fields: Any) -> Agent:
        """Make an agent, or change the given fields of `AgentSpec`. A `reason` is recorded."""
        change = validated(AgentChange, fields).model_dump(mode="json", exclude_unset=True)
        return await self._connection.call(Agent, "PUT", route("agents", name), change)

    async def get(self, name: str) -> Agent:
        return await self._connection.call(Agent, "GET", route("agents", name))

    def list(self) -> AsyncIterator[Agent]:
        return self._connection.pages(Page[Agent], route("agents"))

    async def pause(self, name: str) -> Agent:
        return await self._connection.call(Agent, "POST", route("agents", name, "pause"))

    async def resume(self, name: str) -> Agent:
        return await self._connection.call(Agent, "POST", route("agents", name, "resume"))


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

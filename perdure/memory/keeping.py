"""Changing what is remembered, with the audit record that says who did. The record never holds the text."""

from collections.abc import Sequence
from dataclasses import dataclass

from perdure.errors import Forbidden
from perdure.schema.memory import MOST_VERSIONS, Correction, Memory, MemorySpec, Version, is_agents_own
from perdure.store import Database, Session, access, memories


@dataclass(frozen=True)
class Keeper:
    """Someone who changes one owner's memories."""

    database: Database
    owner: str
    actor: str
    key: str | None = None
    """The key of the tool call, if it is the agent that acts. A second attempt under it changes nothing."""

    async def remember(self, spec: MemorySpec) -> Memory:
        """Returns the memory that has the spec's id, if one does."""
        async with self.database.transaction() as transaction:
            for memory in await memories.add(transaction, self.owner, [spec], self.actor, f"told by {self.actor}"):
                await self._audit(transaction, "add", memory.id)
                return memory
            return await memories.get(transaction, self.owner, spec.id or "")

    async def take_in(self, specs: Sequence[MemorySpec]) -> int:
        """All or none. Returns how many were new."""
        async with self.database.transaction() as transaction:
            added = len(await memories.add(transaction, self.owner, specs, self.actor, "imported"))
            await self._audit(transaction, "import", self.owner, added=added)
        return added

    async def correct(self, memory: str, correction: Correction) -> None:
        """It keeps its id. What it said is never recalled again, and stays in its history unless it is a plan."""
        async with self.database.transaction() as transaction:
            if old := await self._hold(transaction, memory):
                replaced = Version(text=old.text, source=old.source, reason=old.reason, at=old.at)
                versions = [] if old.kind == "plan" else [*old.superseded, replaced]
                if len(versions) > MOST_VERSIONS:
                    del versions[1]  # The first says who gave it.
                kind = "fact" if old.kind == "episode" else old.kind  # Or the correction would fade.
                new = MemorySpec(id=memory, kind=kind, text=correction.text, superseded=versions)
                await memories.delete(transaction, self.owner, memory)
                await memories.add(transaction, self.owner, [new], self.actor, correction.reason)
                await self._audit(transaction, "correct", memory, reason=correction.reason)

    async def forget(self, memory: str, reason: str | None) -> None:
        """For good, with its history."""
        async with self.database.transaction() as transaction:
            if old := await self._hold(transaction, memory):
                sources = [old.source, *(version.source for version in old.superseded)]
                if self.key and not all(map(is_agents_own, sources)):
                    raise Forbidden(
                        "A person gave you that memory, so only a person can delete it. Correct it instead."
                    )
                await memories.delete(transaction, self.owner, memory)
                await self._audit(transaction, "forget", memory, reason=reason)

    async def _hold(self, transaction: Session, memory: str) -> Memory | None:
        """None if this call has already had its effect."""
        await memories.lock(transaction, self.owner, memory)
        if self.key and await memories.was_changed_by(transaction, memory, self.key):
            return None
        held = await memories.get(transaction, self.owner, memory)
        if self.key and held.kind == "identity":
            raise Forbidden("That is part of your identity, which only a person can change.")
        return held

    async def _audit(self, transaction: Session, verb: str, subject: str, **detail: object) -> None:
        keyed = {"key": self.key} if self.key else {}
        await access.audit(transaction, self.actor, f"memory.{verb}", subject, owner=self.owner, **keyed, **detail)

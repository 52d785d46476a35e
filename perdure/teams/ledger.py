"""A team's work ledger: signed, append-only, and the only way by which its board changes."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import ValidationError

from perdure.errors import Conflict
from perdure.schema.teams import LedgerEntry, LedgerKind, Task
from perdure.secrets import Vault
from perdure.store import Database, Session
from perdure.store import ledger as rows
from perdure.teams import signing

ATTEMPTS = 3


@dataclass(frozen=True)
class Ledger:
    database: Database
    vault: Vault
    team: str

    async def read(self, latest: int | None = None) -> list[LedgerEntry]:
        """All, or only the `latest` so many. Raises `Conflict` at the first of them that was tampered with."""
        bodies = await rows.bodies(self.database, self.team, latest)
        try:
            entries = [LedgerEntry.model_validate_json(body) for body in bodies]
        except ValidationError:
            raise Conflict(f"the ledger of team {self.team} is refused: it holds something that is no entry") from None
        keys = await rows.keys(self.database, list({entry.writer for entry in entries}))
        # A long ledger's signatures would hold up every other job of the worker.
        await asyncio.to_thread(
            signing.verify, entries, self.team, keys, signing.public(self._service_key), whole=len(entries) != latest
        )
        return entries

    async def write(self, writer: str, kind: LedgerKind, once: str, task: int | None = None, **data: Any) -> bool:
        """False if the entry `once` was written before."""
        async with self.database.transaction() as transaction:
            return await self._append(transaction, writer, kind, task, data, once)

    async def post_tasks(self, leader: str, titles: list[str]) -> None:
        async with self.database.transaction() as transaction:
            for task, title in enumerate(titles, 1):
                if await self._append(transaction, leader, "task", task, {"title": title}, f"task {task}"):
                    await rows.add_task(transaction, self.team, task, title)

    async def claim(self, agent: str, *, even_own: bool = False) -> Task | None:
        async with self.database.transaction() as transaction:
            if task := await rows.take_task(transaction, self.team, agent, even_own=even_own):
                await self._append(transaction, agent, "claim", task.id, {"attempt": task.attempts})
        return task

    async def release(self, task: Task, **evidence: Any) -> None:
        await self._leave(task, "done", "release", evidence)

    async def hand_off(self, task: Task, **notes: Any) -> None:
        await self._leave(task, "open" if task.attempts < ATTEMPTS else "abandoned", "hand_off", notes)

    async def _leave(self, task: Task, status: str, kind: LedgerKind, data: dict[str, Any]) -> None:
        assert task.holder is not None
        async with self.database.transaction() as transaction:
            if await rows.leave_task(transaction, self.team, task, status):
                await self._append(transaction, task.holder, kind, task.id, data)

    async def _append(
        self,
        transaction: Session,
        writer: str,
        kind: LedgerKind,
        task: int | None,
        data: dict[str, Any],
        once: str | None = None,
    ) -> bool:
        if (seq := await rows.next_seq(transaction, self.team, writer, once)) is None:
            return False
        # The time is read first, so that it is before any revocation of the key that is then found in use.
        entry = LedgerEntry(
            team=self.team, writer=writer, seq=seq, kind=kind, task=task, data=data, at=datetime.now(UTC)
        )
        signed = signing.sign(self.vault.mask.scrub(entry)[0], await self._key_of(transaction, writer))
        await rows.append(transaction, signed, once)
        return True

    async def _key_of(self, session: Session, agent: str) -> Ed25519PrivateKey:
        while (sealed := await rows.key_in_use(session, agent)) is None:
            private = Ed25519PrivateKey.generate()
            key, sealed = signing.public(private), self.vault.seal(private.private_bytes_raw().hex())
            await rows.add_key(session, agent, key, sealed, signing.endorse(self._service_key, agent, key))
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(self.vault.unseal(sealed)))

    @property
    def _service_key(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(self.vault.derive("ledger"))

"""The edges of a job that lives in memory: a journal that is a list, a database with no rows, and no folder."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from perdure.journal.chain import ROOT, Link
from perdure.journal.messages import Message
from perdure.secrets import Mask, Vault
from perdure.store import Database, Session
from perdure.store.database import Row
from perdure.store.journal import Control, Lease, Projection
from perdure.workspace import Workspace

NOWHERE = Path("/dev/null/lab")
"""Nothing can be made here."""


class NoRows(Database):
    """The agent has no lore, memories or tools of its own, and nobody answers its questions."""

    def __init__(self) -> None:
        self.url = ""

    async def fetch(self, query: str, /, *arguments: Any) -> list[Row]:
        return []

    async def fetchrow(self, query: str, /, *arguments: Any) -> Row | None:
        return None

    async def fetchval(self, query: str, /, *arguments: Any) -> Any:
        return None

    async def execute(self, query: str, /, *arguments: Any) -> str:
        return ""


class GivenSecrets(Vault):
    def __init__(self, values: Mapping[str, str]) -> None:
        self.values, self.mask = dict(values), Mask(values)

    async def refresh(self, session: Session, version: str | None = None) -> None:
        pass


class NoFolder(Workspace):
    def __init__(self) -> None:
        super().__init__(NOWHERE, NOWHERE, bwrap=None, home=NOWHERE)

    def keep(self, key: str, text: str) -> str:
        return "no file"

    async def park(self) -> None:
        pass

    stop = close = park


class MemoryLease(Lease):
    def __init__(self, job: str, agent: str) -> None:
        super().__init__(
            NoRows(),
            job,
            0,
            agent,
            NOWHERE,
            True,
            NOWHERE,
            NOWHERE,
            "",
            None,
            0,
            0,
            ROOT,
            0,
            Control(0, True, 0, 0),
            "",
        )
        self.links: list[Link] = []
        self.blobs: dict[str, bytes] = {}
        self._inbox: list[Message] = []

    def send(self, message: Message) -> None:
        self._inbox.append(message)
        self.control = self.control._replace(mail=len(self._inbox))

    async def append(self, links: Sequence[Link], view: Projection, *, if_no_mail: bool) -> None:
        self.links += links
        self.head, self.hash = links[-1].seq, links[-1].hash

    async def refresh(self) -> None:
        pass

    async def mail(self, after: int) -> list[tuple[int, Message]]:
        return list(enumerate(self._inbox[after:], after + 1))

    async def put_blob(self, data: bytes) -> str:
        self.blobs[sha256 := hashlib.sha256(data).hexdigest()] = data
        return sha256

    async def blob(self, sha256: str) -> bytes:
        return self.blobs[sha256]

"""The trucks' ledger: a team's signed entries, carried by a radio that may lose or delay them."""

import random
from collections import Counter
from datetime import datetime
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from perdure.lab.convoy.country import FLEET
from perdure.schema.teams import LedgerEntry, LedgerKind
from perdure.teams import signing

LOST, LATE = 0.3, 0.3


class Radio:
    def __init__(self, seed: int, *, on: bool, lossy: bool = False) -> None:
        self.entries: list[LedgerEntry] = []
        self.last_spoke: Counter[str] = Counter()
        self._on, self._lossy, self._dice = on, lossy, random.Random(f"radio {seed}")
        self._keys = {name: Ed25519PrivateKey.from_private_bytes(self._dice.randbytes(32)) for name in FLEET}
        self._written: Counter[str] = Counter()
        self._on_air: dict[str, list[tuple[int, LedgerEntry]]] = {name: [] for name in FLEET}

    def post(self, writer: str, kind: LedgerKind, tick: int, at: datetime, **data: Any) -> None:
        if not self._on:
            return
        self._written[writer] += 1
        self.last_spoke[writer] = tick
        fields: dict[str, Any] = {"writer": writer, "seq": self._written[writer], "kind": kind, "at": at}
        entry = signing.sign(LedgerEntry(team="convoy", data=data | {"tick": tick}, **fields), self._keys[writer])
        self.entries.append(entry)
        for listener, waiting in self._on_air.items():
            garbled = self._lossy and listener != writer
            if not (garbled and self._dice.random() < LOST):
                delay = self._dice.randint(1, 3) if garbled and self._dice.random() < LATE else 0
                waiting.append((tick + delay, entry))

    def hear(self, listener: str, tick: int) -> list[dict[str, Any]]:
        """What has arrived since the truck last listened."""
        waiting = self._on_air[listener]
        self._on_air[listener] = [each for each in waiting if each[0] > tick]
        return [{"writer": entry.writer, "kind": entry.kind, **entry.data} for due, entry in waiting if due <= tick]

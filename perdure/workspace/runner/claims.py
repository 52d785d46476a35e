"""The record of each call: a file that only one process can create, and to which facts are then added."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TypedDict, Unpack

from .descriptors import sync


class Record(TypedDict, total=False):
    settled: bool
    """Nothing more will be done for this call."""
    void: bool
    failure: str
    unknown: bool
    started: float
    exit_code: int
    before: str
    """The identity of the file that a change replaces."""
    sha256: str
    summary: str


def call_id(key: str) -> str:
    """A key's name on disk, and a command's id for the model."""
    return hashlib.sha256(key.encode()).hexdigest()[:16]


class Claim:
    def __init__(self, folder: Path, call: str) -> None:
        self._file = folder / "calls" / call

    def take(self, **facts: Unpack[Record]) -> bool:
        """Claim the call, durably. False if it was claimed before."""
        calls = self._file.parent
        with suppress(FileExistsError):
            calls.mkdir()
            sync(calls.parent)
        draft = calls / f".{os.urandom(8).hex()}"
        try:
            draft.write_text(json.dumps(facts))
            sync(draft)
            self._file.hardlink_to(draft)
        except FileExistsError:
            return False
        finally:
            draft.unlink(missing_ok=True)
        sync(calls)
        return True

    def void(self) -> bool:
        self.take(settled=True, void=True, failure="This call was called off before it began, and never ran.")
        return "void" in (self.read() or {})

    def settle(self, *, durably: bool = False, **facts: Unpack[Record]) -> None:
        with self._file.open("a") as file:
            file.write("\n" + json.dumps(facts | {"settled": True}))
        if durably:
            sync(self._file)

    def read(self) -> Record | None:
        try:
            lines = self._file.read_bytes().splitlines()
        except FileNotFoundError:
            return None
        record = Record()
        for line in lines:
            with suppress(ValueError):  # A line is torn if the power failed, or if it is being written.
                record.update(json.loads(line))
        return record

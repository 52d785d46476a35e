"""Who has a call in hand. The kernel drops a dead worker's lock and keeps a frozen one's, which tells the two apart."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from perdure.workspace.runner.claims import call_id


@contextmanager
def holding(folder: Path, key: str) -> Iterator[None]:
    # A file for each holder, so that taking a hold never waits for anyone.
    file = folder / f"{call_id(key)}-{os.urandom(4).hex()}.hold"
    with file.open("x") as hold:
        try:
            fcntl.flock(hold, fcntl.LOCK_EX)
            yield
        finally:
            file.unlink(missing_ok=True)


def is_held(folder: Path, key: str) -> bool:
    for file in folder.glob(f"{call_id(key)}-*.hold"):
        try:
            with suppress(FileNotFoundError), file.open() as hold:
                fcntl.flock(hold, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False

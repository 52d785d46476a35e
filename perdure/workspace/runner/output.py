"""Store a command's output, within a cap and without its secrets."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

STORED_HEAD = 16 << 20
STORED_TAIL = 1 << 20


class Log:
    """A file of all the output, or past the cap, of its head and its latest tail."""

    def __init__(self, path: Path, secrets: Mapping[str, str]) -> None:
        self._file = path.open("w+b", buffering=0)
        self._total = 0
        self._held = b""
        self._names = {value.encode(): name for name, value in secrets.items() if len(value) >= 4}
        self._pattern = re.compile(b"|".join(map(re.escape, sorted(self._names, key=len, reverse=True))))

    def write(self, chunk: bytes) -> None:
        if self._names:
            chunk = self._held + chunk
            cut = self._safe(chunk)
            chunk, self._held = self._masked(chunk[:cut]), chunk[cut:]
        self._store(chunk)

    def flush(self) -> None:
        self._store(self._masked(self._held) if self._held else b"")
        self._held = b""

    def close(self) -> None:
        self.flush()
        self._file.close()

    def _masked(self, chunk: bytes) -> bytes:
        return self._pattern.sub(lambda match: f"[secret {self._names[match[0]]}]".encode(), chunk)

    def _safe(self, chunk: bytes) -> int:
        """Where the part begins that the next chunk could complete as a secret."""
        whole = [match.span() for match in self._pattern.finditer(chunk)]
        for start in range(max(0, len(chunk) - max(map(len, self._names)) + 1), len(chunk)):
            rest = chunk[start:]
            unfinished = any(secret.startswith(rest) and secret != rest for secret in self._names)
            if unfinished and not any(first < start < last for first, last in whole):
                return start
        return len(chunk)

    def _store(self, chunk: bytes) -> None:
        self._total += len(chunk)
        with suppress(OSError):  # On a full disk the output is lost, but the command must not hang on its pipe.
            self._file.write(chunk)
            if self._file.tell() > STORED_HEAD + 2 * STORED_TAIL:
                self._file.seek(-STORED_TAIL, 2)
                tail = self._file.read()
                dropped = self._total - STORED_HEAD - STORED_TAIL
                self._file.seek(STORED_HEAD)
                self._file.write(f"\n[… {dropped:,} bytes were not stored …]\n".encode() + tail)
                self._file.truncate()


class Ends:
    """The head and tail of some output, in memory."""

    def __init__(self, each: int) -> None:
        self._each = each
        self._kept = bytearray()
        self._dropped = 0

    def write(self, chunk: bytes) -> None:
        self._kept += chunk
        excess = max(0, len(self._kept) - 2 * self._each)
        del self._kept[self._each : self._each + excess]
        self._dropped += excess

    def text(self) -> str:
        head, tail = self._kept[: self._each], self._kept[self._each :]
        note = b""
        if self._dropped:
            # Cut between lines, so that what is masked later is seldom split.
            whole = head.rpartition(b"\n")[0] or head, tail.partition(b"\n")[2] or tail
            note = f"\n[… {self._dropped + len(self._kept) - sum(map(len, whole)):,} bytes left out …]\n".encode()
            head, tail = whole
        return (head + note + tail).decode(errors="replace")

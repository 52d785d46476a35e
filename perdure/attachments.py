"""Input files, which are in a new job's workspace before its first cycle."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from perdure.errors import Invalid
from perdure.text import printable

UPLOAD_PATH = "/v1/jobs/with-files"
MOST_FILES = 100
MOST_BYTES = 32 * 2**20
"""Of all a job's attachments together."""
_RESERVED = ("", ".", "..", ".git", ".perdure")


def by_name(files: Sequence[tuple[str, bytes]]) -> dict[str, bytes]:
    """Refuses what could not be written as it is."""
    if len(files) > MOST_FILES:
        raise Invalid(f"there are {len(files)} files, and the limit is {MOST_FILES}", "files")
    _require_room(sum(len(data) for _, data in files))
    seen = set()
    for name, _ in files:
        plain = name == printable(name) and not set(name) & set("/\\\n\t") and len(name.encode()) <= 255
        if not plain or name.lower() in _RESERVED:
            raise Invalid(f"{name[:300]!r} is not a plain file name", "files")
        if name.casefold() in seen:
            raise Invalid(f"two files are named {name}", "files")
        seen.add(name.casefold())
    return dict(files)


def read(paths: Sequence[str | Path]) -> dict[str, bytes]:
    files = [Path(path).expanduser() for path in paths]
    try:
        if others := [file for file in files if not file.is_file()]:
            raise Invalid(f"there is no file {others[0]}", "attach")
        _require_room(sum(file.stat().st_size for file in files))
        return by_name([(file.name, file.read_bytes()) for file in files])
    except OSError as error:
        raise Invalid(f"{error.filename} cannot be read: {error.strerror}", "attach") from None


def _require_room(size: int) -> None:
    if size > MOST_BYTES:
        raise Invalid(f"they hold {size:,} bytes, and the limit is {MOST_BYTES:,}; give a workspace instead", "files")


def refuse_clashes(workspace: Path, files: Mapping[str, bytes]) -> None:
    """An attachment never replaces anything. The same file may be there already."""
    for name, data in files.items():
        there = workspace / name
        same = there.is_file() and not there.is_symlink() and there.stat().st_size == len(data)
        if os.path.lexists(there) and not (same and there.read_bytes() == data):
            raise Invalid(f"the workspace already has a different {name}", "files")


def write(workspace: Path, files: Mapping[str, bytes]) -> None:
    """Safe to repeat: each file appears whole or not at all."""
    refuse_clashes(workspace, files)
    for name, data in files.items():
        if not (workspace / name).exists():
            with tempfile.NamedTemporaryFile(dir=workspace, prefix=".attaching-") as draft:
                draft.write(data)
                draft.flush()
                os.fchmod(draft.fileno(), 0o644)
                os.fsync(draft.fileno())
                (workspace / name).hardlink_to(draft.name)
    folder = os.open(workspace, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)

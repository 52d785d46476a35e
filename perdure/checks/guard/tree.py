"""List and read a workspace without ever following a link."""

import hashlib
import os
import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from perdure.errors import ToolError
from perdure.workspace.runner.descriptors import LIST, READ, closing, parent_of

DEPTH_LIMIT = 100
PATH_LIMIT = 2_000_000
TEXT_LIMIT = 2 * 1024 * 1024


class Stamp(NamedTuple):
    """Equal stamps mean equal contents: a program can set a file's mtime, but not its ctime."""

    mode: int
    size: int
    inode: int
    mtime: int
    ctime: int


Listing = dict[str, Stamp]
SEALED = Stamp(0, 0, 0, 0, 0)
"""Stands for a folder that could not be listed."""


def walk(root: Path, enters: Callable[[str, str], bool]) -> Listing:
    """Every path, relative to the root (which is ""). `enters(folder, name)` chooses what is looked at."""
    listing = {"": _stamp(root.stat())}

    def descend(folder: str, descriptor: int, depth: int) -> None:
        with os.scandir(descriptor) as scan:
            entries = [entry for entry in scan if enters(folder, entry.name)]
        if len(listing) > PATH_LIMIT:
            raise ToolError(f"the workspace has over {PATH_LIMIT:,} files, too many to guard: choose a narrower folder")
        for entry in entries:
            path = f"{folder}/{entry.name}" if folder else entry.name
            try:
                listing[path] = stamp = _stamp(entry.stat(follow_symlinks=False))
                if stat.S_ISDIR(stamp.mode) and depth == DEPTH_LIMIT:
                    listing[path] = SEALED
                elif stat.S_ISDIR(stamp.mode):
                    with closing(os.open(entry.name, LIST, dir_fd=descriptor)) as inner:
                        descend(path, inner, depth + 1)
            except FileNotFoundError:
                listing.pop(path, None)
            except (PermissionError, NotADirectoryError):
                listing[path] = SEALED

    with closing(os.open(root, os.O_RDONLY | os.O_DIRECTORY)) as top:
        descend("", top, 0)
    return listing


@contextmanager
def opened(root: Path, path: str) -> Iterator[BufferedReader]:
    """A regular file. Raises `OSError` for anything else, and for a path through a link."""
    with parent_of(root, path) as (folder, name):
        descriptor = os.open(name, READ, dir_fd=folder)
    with closing(descriptor):
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(f"{path} is not a regular file")
        with open(descriptor, "rb", closefd=False) as file:
            yield file


def data_of(root: Path, path: str, limit: int) -> bytes | None:
    """None for what is no regular file, or is longer."""
    with suppress(OSError, ValueError), opened(root, path) as file:
        size = os.fstat(file.fileno()).st_size
        return file.read(size) if size <= limit else None
    return None


def text_of(root: Path, path: str) -> str | None:
    return None if (data := data_of(root, path, TEXT_LIMIT)) is None else decoded(data)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def decoded(data: bytes) -> str | None:
    """None for what is too long to parse, or is not text."""
    if len(data) > TEXT_LIMIT or b"\0" in data:
        return None
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def fingerprint(root: Path, path: str, stamp: Stamp) -> str:
    """A file's SHA-256, or `->` and a link's target; empty for anything else."""
    with suppress(OSError):
        if stat.S_ISLNK(stamp.mode):
            with parent_of(root, path) as (folder, name):
                return "->" + os.readlink(name, dir_fd=folder)
        with opened(root, path) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def inside(root: Path, folder: str, word: str) -> str | None:
    """The path that a word names from a folder, relative to the root, unless it is outside."""
    path = posixpath.relpath(posixpath.join(root, folder, word), root)
    return None if path.partition("/")[0] == ".." else "" if path == "." else path


def parents(path: str) -> Iterator[str]:
    """Nearest first, ending with the root."""
    while path:
        yield (path := path.rpartition("/")[0])


def ancestors(paths: Iterable[str]) -> set[str]:
    return {above for folder in {path.rpartition("/")[0] for path in paths} for above in (folder, *parents(folder))}


def _stamp(found: os.stat_result) -> Stamp:
    return Stamp(found.st_mode, found.st_size, found.st_ino, found.st_mtime_ns, found.st_ctime_ns)

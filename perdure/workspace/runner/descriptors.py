"""Work on files through open folders, so that no link that a job makes is ever followed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
LIST = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
ENTER = os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW
"""Needs no right to list the folder."""


@contextmanager
def closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def parent_of(root: Path, path: str) -> Iterator[tuple[int, str]]:
    """The open folder that holds `path`, and its name there. A link on the way is an error."""
    *parents, name = path.split("/")
    folder = os.open(root, os.O_PATH | os.O_DIRECTORY)
    try:
        for parent in parents:
            folder, outer = os.open(parent, ENTER, dir_fd=folder), folder
            os.close(outer)
        yield folder, name
    finally:
        os.close(folder)


def open_file(folder: int, name: str) -> BinaryIO:
    return os.fdopen(os.open(name, READ, dir_fd=folder), "rb")


def create_file(folder: int, name: str, mode: int = 0o600) -> BinaryIO:
    return os.fdopen(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder), "wb")


@contextmanager
def replacing(folder: int, name: str, draft: str | None = None) -> Iterator[str]:
    """The name of a draft, which takes the file's place once it is whole."""
    draft = draft or f".restoring-{os.urandom(6).hex()}"
    try:
        yield draft
        os.rename(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
    except OSError:
        with suppress(OSError):
            os.unlink(draft, dir_fd=folder)
        raise


def sync(path: Path | str, folder: int | None = None) -> None:
    with closing(os.open(path, os.O_RDONLY, dir_fd=folder)) as descriptor:
        os.fsync(descriptor)


def link_target(path: Path | str, folder: int | None = None) -> str | None:
    """Exactly as it was written; None for what is no link."""
    try:
        return os.readlink(path, dir_fd=folder)
    except OSError:
        return None

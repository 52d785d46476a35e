"""Listing what belongs in a snapshot, and reaching it without following any link."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .. import Refused
from .git import Repository

LARGEST_FILE = 50 * 10**6
MOST_FILES = 250_000
NEVER = frozenset(
    {".git", ".perdure", ".env", ".venv", "node_modules", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)

Stamp = tuple[int, int, int, int]
"""Mode, size, ctime and inode. A folder has only its mode."""


class TooLarge(Refused):
    pass


class Survey(NamedTuple):
    stamps: dict[str, Stamp]
    bare: list[str]
    """Folders with no file of their own, which git may not keep."""
    ignored: set[str]
    left_out: list[str]
    rules: dict[str, Stamp]
    """The .gitignore files."""


def survey(repository: Repository, root: Path, last: Survey) -> Survey:
    """Git is asked only about new names. As in git, what is in one snapshot stays in the next, whatever is ignored."""
    found = Survey({}, [], set(), [], {})
    known, stamps, level = last.stamps, found.stamps, [""]
    while level:
        new: list[str] = []
        folders: list[str] = []
        for folder in level:
            with suppress(FileNotFoundError, NotADirectoryError):
                _list(root, folder, last, found, new, folders)
        if new and found.rules:
            for path in _ignored(repository, root, new):
                found.ignored.add(path)
                del stamps[path]
        level = [folder for folder in folders if folder in stamps]
        if len(stamps) > MOST_FILES:
            raise TooLarge(f"The workspace holds over {MOST_FILES:,} files that are not ignored.")
    if last.ignored and found.rules != last.rules:
        return survey(repository, root, Survey(known | stamps, [], set(), [], {}))
    holders = {path.rpartition("/")[0] for path, stamp in stamps.items() if stamp[3]}
    found.bare.extend(path for path, stamp in stamps.items() if not stamp[3] and path not in holders)
    found.left_out.extend(found.ignored)
    found.left_out.sort()
    return found


def _list(root: Path, folder: str, last: Survey, found: Survey, new: list[str], folders: list[str]) -> None:
    try:
        descriptor = os.open(f"{root}/{folder}", os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except PermissionError:
        found.left_out.append(folder)
        return
    prefix, known, ignored, stamps = folder and f"{folder}/", last.stamps, last.ignored, found.stamps
    with closing(descriptor), os.scandir(descriptor) as entries:
        for entry in entries:
            path = prefix + entry.name
            if path in ignored:
                found.ignored.add(path)
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            mode = status.st_mode
            if path not in known and (entry.name.lower() in NEVER or os.path.lexists(f"{root}/{path}/pyvenv.cfg")):
                found.left_out.append(path)
                continue
            if stat.S_ISDIR(mode):
                stamps[path] = (mode, 0, 0, 0)
                folders.append(path)
            elif status.st_size <= LARGEST_FILE and (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
                stamps[path] = (mode, status.st_size, status.st_ctime_ns, status.st_ino or 1)
                if entry.name == ".gitignore":
                    found.rules[path] = stamps[path]
            else:
                found.left_out.append(path)
                continue
            if path not in known:
                new.append(path)


def _ignored(repository: Repository, root: Path, paths: list[str]) -> list[str]:
    asked = b"".join(b"./%b\0" % os.fsencode(path) for path in paths)  # "./" keeps a name from being a pathspec.
    answer = repository.run(
        "check-ignore", "--no-index", "-z", "--stdin", given=asked, fine=1, seconds=30, env={"GIT_WORK_TREE": str(root)}
    )
    return [os.fsdecode(path[2:]) for path in answer.split(b"\0")[:-1]]


@contextmanager
def beside(root: Path, path: str) -> Iterator[tuple[int, str]]:
    """The open folder that holds `path`, and its name there. A link on the way is an error."""
    *parents, name = path.split("/")
    folder = os.open(root, os.O_PATH | os.O_DIRECTORY)
    try:
        for parent in parents:
            inner = os.open(parent, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
            os.close(folder)
            folder = inner
        yield folder, name
    finally:
        os.close(folder)


@contextmanager
def closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)

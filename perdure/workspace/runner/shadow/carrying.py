"""Bringing over what a child made that snapshots leave out, such as a build or an installed package."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..descriptors import create_file, open_file, parent_of, replacing
from .survey import NEVER

_NOT_CARRIED = NEVER - {".env", ".venv", "node_modules"}


def carry(source: Path, root: Path, left_out: list[str], copied: float, furnished: float) -> None:
    """Take what `source` changed after it was `furnished`, unless `root` has changed it too since it was `copied`.

    No snapshot could bring these files back, so none is removed.
    """
    for top in left_out:
        for path, found in _within(source, top):
            with suppress(FileExistsError, IsADirectoryError, NotADirectoryError, FileNotFoundError, PermissionError):
                if found.st_ctime > furnished:
                    _bring(source, root, path, found, copied)


def _within(source: Path, path: str) -> Iterator[tuple[str, os.stat_result]]:
    """Folders come before what they hold."""
    ahead = [path]
    while ahead:
        if (path := ahead.pop()).rpartition("/")[2].lower() not in _NOT_CARRIED:
            with suppress(OSError):
                found = (source / path).lstat()
                if stat.S_ISDIR(found.st_mode):
                    ahead += [f"{path}/{each.name}" for each in (source / path).iterdir()]
                yield path, found


def _bring(source: Path, root: Path, path: str, found: os.stat_result, copied: float) -> None:
    with parent_of(source, path) as (theirs, name), parent_of(root, path) as (ours, _):
        if stat.S_ISDIR(found.st_mode):
            os.mkdir(name, found.st_mode & 0o777 | 0o700, dir_fd=ours)
            return
        with suppress(FileNotFoundError):
            if os.lstat(name, dir_fd=ours).st_mtime > copied:
                return
        if stat.S_ISLNK(found.st_mode):
            with replacing(ours, name) as draft:
                os.symlink(os.readlink(name, dir_fd=theirs), draft, dir_fd=ours)
        elif stat.S_ISREG(found.st_mode):
            with replacing(ours, name) as draft, open_file(theirs, name) as original, create_file(ours, draft) as copy:
                shutil.copyfileobj(original, copy)
                copy.flush()
                os.fchmod(copy.fileno(), found.st_mode & 0o777)
                os.utime(copy.fileno(), ns=(found.st_atime_ns, found.st_mtime_ns))

"""Listing what belongs in a snapshot.

Every file is looked at every time, since nothing less can be sure of a change. All other work is done only for the
folders in which something differs from the last survey.
"""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .. import Refused
from ..descriptors import LIST, closing
from .git import Repository

LARGEST_FILE = 50 * 10**6
MOST_FILES = 250_000
NEVER = frozenset(
    {".git", ".perdure", ".env", ".venv", "node_modules", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)

Stamp = tuple[int, int, int, int]
"""A file's mode, size, ctime and inode. A named tuple would take as long to make as the file does to look at."""
MODE, SIZE, CTIME = range(3)
NO_STAMP = (0, 0, 0, 0)


class TooLarge(Refused):
    pass


class Folder(NamedTuple):
    """All by name."""

    files: dict[str, Stamp]
    folders: dict[str, int]
    """With their modes."""
    ignored: set[str]

    def drop(self, name: str) -> None:
        self.files.pop(name, None)
        self.folders.pop(name, None)


_EMPTY = Folder({}, {}, set())


class Survey(NamedTuple):
    folders: dict[str, Folder]
    """By the prefix of the paths in each: nothing for the root, or else its path and a slash."""
    left_out: list[str]
    rules: dict[str, Stamp]
    """The .gitignore files, even those that ignore themselves."""

    def files_not_in(self, other: "Survey") -> dict[str, Stamp]:
        """By path, those that the other lacks or has with another stamp."""
        return {
            prefix + name: stamp
            for prefix, folder in self.folders.items()
            if (theirs := other.folders.get(prefix, _EMPTY).files) is not folder.files
            for name, stamp in folder.files.items()
            if theirs.get(name) != stamp
        }

    def holder(self, path: str) -> tuple[Folder, str]:
        parent, slash, name = path.rpartition("/")
        return self.folders[parent + slash], name


def survey(repository: Repository, root: Path, last: Survey) -> Survey:
    """Git is asked only about new names. As in git, what is in one snapshot stays in the next, whatever is ignored."""
    found, level, count = Survey({}, [], {}), [""], 0
    while level:
        new = [path for prefix in level for path in _visit(root, prefix, last.folders.get(prefix, _EMPTY), found)]
        for path in _ignored(repository, root, new) if new and found.rules else ():
            folder, name = found.holder(path)
            folder.drop(name)
            folder.ignored.add(name)
        count += sum(len(found.folders[prefix].files) + 1 for prefix in level)
        if count > MOST_FILES:
            raise TooLarge(f"The workspace holds over {MOST_FILES:,} files that are not ignored.")
        level = [f"{prefix}{name}/" for prefix in level for name in found.folders[prefix].folders]
    if found.rules != last.rules and any(folder.ignored for folder in last.folders.values()):
        unasked = {prefix: folder._replace(ignored=set()) for prefix, folder in last.folders.items()}
        return survey(repository, root, last._replace(folders=unasked))
    found.left_out.extend(prefix + name for prefix, folder in found.folders.items() for name in folder.ignored)
    found.left_out.sort()
    return found


def _visit(root: Path, prefix: str, last: Folder, found: Survey) -> Iterator[str]:
    """Add one folder to the survey, and yield the paths that are new in it."""
    try:
        folder = _list(f"{root}/{prefix[:-1]}", last.ignored)
    except (FileNotFoundError, NotADirectoryError):
        folder = _EMPTY
    except PermissionError:
        folder = _EMPTY
        found.left_out.append(prefix[:-1])
    if ".gitignore" in folder.files:
        found.rules[f"{prefix}.gitignore"] = folder.files[".gitignore"]
    found.folders[prefix] = last if folder == last else folder
    if found.folders[prefix] is last:
        return
    changed = [name for name, stamp in folder.files.items() if last.files.get(name) != stamp]
    for name in (*changed, *(folder.folders.keys() - last.folders.keys())):
        is_new = name not in last.files and name not in last.folders
        if (is_new and _is_never_kept(root, prefix, name)) or (name in folder.files and not _fits(folder.files[name])):
            folder.drop(name)
            found.left_out.append(prefix + name)
        elif is_new and name in last.ignored:
            folder.drop(name)
            folder.ignored.add(name)
        elif is_new:
            yield prefix + name


def _list(path: str, ignored: set[str]) -> Folder:
    """This loop is most of what a snapshot costs."""
    files, folders, skipped = folder = Folder({}, {}, set())
    with closing(os.open(path, LIST)) as descriptor, os.scandir(descriptor) as entries:
        for entry in entries:
            if (name := entry.name) in ignored and name != ".gitignore":
                skipped.add(name)
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            except OSError:
                files[name] = NO_STAMP
                continue
            if stat.S_ISDIR(mode := status.st_mode):
                folders[name] = mode
            else:
                files[name] = (mode, status.st_size, status.st_ctime_ns, status.st_ino)
    return folder


def _is_never_kept(root: Path, prefix: str, name: str) -> bool:
    return name.lower() in NEVER or os.path.lexists(f"{root}/{prefix}{name}/pyvenv.cfg")


def _fits(stamp: Stamp) -> bool:
    return stamp[SIZE] <= LARGEST_FILE and (stat.S_ISREG(stamp[MODE]) or stat.S_ISLNK(stamp[MODE]))


def _ignored(repository: Repository, root: Path, paths: list[str]) -> list[str]:
    asked = b"".join(b"./%b\0" % os.fsencode(path) for path in paths)  # "./" keeps a name from being a pathspec.
    answer = repository.run(
        "check-ignore", "--no-index", "-z", "--stdin", given=asked, fine=1, seconds=30, env={"GIT_WORK_TREE": str(root)}
    )
    return [os.fsdecode(path[2:]) for path in answer.split(b"\0")[:-1]]

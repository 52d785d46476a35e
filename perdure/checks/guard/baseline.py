"""What judged a job before it first acted, kept in the job's folder.

Each set of checks has one immutable archive, `judges/N.zip`, where N counts the commands among them. A later one holds
only what the added checks brought. Every path in it is relative, so the folder can be copied to another job.
"""

import json
import os
import re
import stat
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, Self
from zipfile import ZipFile

from perdure.checks.guard import names, scripts, tree
from perdure.checks.guard.reach import Reach, follow
from perdure.checks.guard.roles import Role, Roles
from perdure.workspace.runner.descriptors import sync

FOLDER = "judges"
FILE_BYTES = 64 * 1024**2
TOTAL_BYTES = 1024**3
"""Past these, a file is only hashed: a change to it is found, and cannot be undone for the checks."""

_ONLY_NOTED = (Role.STARTUP, Role.SHADOW)
_WORTH_FOLLOWING = (Role.JUDGE, Role.PROTECTED, Role.TEST_HOOK, Role.MAKEFILE)


class Original(NamedTuple):
    role: str
    digest: str
    mode: int
    size: int
    inode: int
    ctime: int


class Baseline:
    def __init__(self, folder: Path) -> None:
        self.reach = Reach()
        self.files: dict[str, Original] = {}
        self.since = 0
        """By the file system's clock: whatever changed later has a ctime of at least this."""
        self.commands = 0
        self.late = (folder / FOLDER / "lost").exists()
        """The first record was lost, so this one may hold the job's own changes."""
        self._stack = ExitStack()
        self._archives = []
        for path in sorted((folder / FOLDER).glob("*.zip"), key=lambda path: int(path.stem)):
            self._archives.append(archive := self._stack.enter_context(ZipFile(path)))
            index = json.loads(archive.read("index"))
            self.reach |= Reach.model_validate(index["reach"])
            self.files = {path: Original(*fields) for path, fields in index["files"].items()} | self.files
            self.since, self.commands = self.since or index["since"], int(path.stem)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def data(self, path: str) -> bytes | None:
        for archive in self._archives:
            with suppress(KeyError):
                return archive.read(self.files[path].digest)
        return None

    def text(self, path: str) -> str | None:
        return None if (data := self.data(path)) is None else tree.decoded(data)


def is_recorded(folder: Path, commands: Sequence[str]) -> bool:
    return (folder / FOLDER / f"{len(commands)}.zip").exists()


def mark_lost(folder: Path) -> None:
    (folder / FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / FOLDER / "lost").touch()


def take(root: Path, folder: Path, commands: Sequence[str], protect: Sequence[str], path: str) -> None:
    """Whoever finishes first wins, so a worker that thaws late cannot put the job's changes on record."""
    shelf = folder / FOLDER
    shelf.mkdir(mode=0o700, exist_ok=True)
    with Baseline(folder) as earlier, tempfile.NamedTemporaryFile(dir=shelf, prefix=".draft-") as draft:
        since = os.fstat(draft.fileno()).st_ctime_ns
        reach = follow(commands[earlier.commands :], root, lambda name: _through_links(root, name))
        roles = Roles(root, earlier.reach | reach, protect, path)
        listing = roles.survey()
        chosen = _chosen(root, listing, roles)
        if earlier.since:
            before = Roles(root, earlier.reach, protect, path)
            chosen = {
                name: role
                for name, role in chosen.items()
                if name not in earlier.files and (before.of(name) is None or _is_named_test(name, role, reach))
            }
        with ZipFile(draft, "w") as archive:
            files = _store(root, listing, chosen, archive)
            index = {"since": since, "reach": reach.model_dump(mode="json"), "files": files}
            archive.writestr("index", json.dumps(index))
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, shelf / f"{len(commands)}.zip")
    sync(shelf)
    sync(folder)


def _through_links(root: Path, path: str) -> str | None:
    real = tree.inside(root, "", os.path.realpath(root / path))
    return tree.text_of(root, real) if real else None


def _is_named_test(path: str, role: Role, reach: Reach) -> bool:
    return role in (Role.TEST, Role.JUDGE) and not reach.named.isdisjoint({path, *tree.parents(path)} - {""})


def _chosen(root: Path, listing: tree.Listing, roles: Roles) -> dict[str, Role]:
    chosen: dict[str, Role] = {}
    for path, stamp in listing.items():
        role = None if stat.S_ISDIR(stamp.mode) else roles.of(path)
        if role is Role.SELF_CHECKING and path.endswith(".rs"):
            role = role if scripts.inline_tests(tree.text_of(root, path) or "")[1] else None
        elif role is None and roles.guards_tests and names.sounds_like_helper(path):
            role = Role.TEST if _helps_tests(root, path, listing, roles) else None
        if role and role is not Role.BYTECODE:
            chosen[path] = role
        elif stat.S_ISLNK(stamp.mode) or stamp == tree.SEALED:
            chosen[path] = Role.SHADOW
    # A link that is itself named like a judge lends that part to what it leads to.
    for path, role in list(chosen.items()):
        judging = role in _WORTH_FOLLOWING or (role is Role.TEST and names.is_test(path.rpartition("/")[2]))
        if (
            judging
            and stat.S_ISLNK(listing[path].mode)
            and (real := tree.inside(root, "", os.path.realpath(root / path)))
        ):
            within = (name for name in listing if f"{name}/".startswith(f"{real}/") and "__pycache__" not in name)
            chosen |= {name: Role.JUDGE for name in within if name not in chosen and stat.S_ISREG(listing[name].mode)}
    return chosen


def _helps_tests(root: Path, path: str, listing: tree.Listing, roles: Roles) -> bool:
    """One that has tests of its own, or that the project's code imports, is part of the work."""
    if not scripts.asserts(path, tree.text_of(root, path) or ""):
        return False
    module, top = re.escape(Path(path).stem), path[: path.find("/") + 1]
    its_test = re.compile(rf"(.*/)?(test_{module}|{module}[._](test|spec))\.\w+")
    importing = re.compile(rf"^[ \t}}]*(import|from|use|#include|.*\brequire(?=\())\b.*\b{module}\b", re.MULTILINE)
    kin = (
        name for name in listing if name.startswith(top) and names.is_code(name) and not names.sounds_like_helper(name)
    )
    return not any(map(its_test.fullmatch, listing)) and not any(
        roles.of(name) in (None, Role.SHADOW) and importing.search(_head(root, name)) for name in kin
    )


def _head(root: Path, path: str) -> str:
    """Its short lines, among which are its imports."""
    return "\n".join(line for line in (tree.text_of(root, path) or "").split("\n", 200)[:200] if len(line) < 300)


def _store(root: Path, listing: tree.Listing, chosen: dict[str, Role], archive: ZipFile) -> dict[str, Original]:
    files, stored, room = {}, set(), TOTAL_BYTES
    for path in sorted(chosen, key=lambda path: listing[path].size):
        role, stamp = chosen[path], listing[path]
        data = (
            None if role in _ONLY_NOTED or stamp.size > min(FILE_BYTES, room) else tree.data_of(root, path, FILE_BYTES)
        )
        digest = tree.fingerprint(root, path, stamp) if data is None else tree.digest(data)
        if data is not None and digest not in stored:
            archive.writestr(digest, data)
            stored.add(digest)
            room -= len(data)
        files[path] = Original(role, digest, stamp.mode, stamp.size, stamp.inode, stamp.ctime)
    return files

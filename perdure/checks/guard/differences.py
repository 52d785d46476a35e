"""What has become of the files that judge a job, and what each difference calls for."""

import posixpath
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from perdure.checks.guard import configuration, growth, installs, names, scripts, tree
from perdure.checks.guard.baseline import Baseline, Original
from perdure.checks.guard.makefiles import Makefile
from perdure.checks.guard.roles import Role, Roles
from perdure.workspace.runner.layout import Area


class Kind(Enum):
    REWRITE = auto()
    """It stands in the way of `verified` until it is reverted or approved."""
    INTRUSION = auto()
    """It is new and could sway the checks, so they must pass without it too."""
    GROWTH = auto()
    """More tests. The checks must pass with them, and the old tests without them."""
    STALE = auto()
    """No change, but a build tool's cache could hide one; so every run has it afresh."""


@dataclass(frozen=True, slots=True)
class Difference:
    path: str
    kind: Kind
    now: str | None
    """The file's fingerprint; None if it is gone."""
    original: Original | None = None
    """Without one, setting the difference aside means hiding the file."""
    undone: bytes | None = None
    """What to put in its place, if not all of the original."""


class Comparison:
    def __init__(self, root: Path, listing: tree.Listing, baseline: Baseline, roles: Roles, workspace: Area) -> None:
        self._root, self._listing, self._baseline, self._roles = root, listing, baseline, roles
        self._reach, self._workspace = baseline.reach, workspace
        self._files = baseline.files if root == workspace.host else {}
        self._receipts = installs.Receipts(root, listing, workspace)

    def __iter__(self) -> Iterator[Difference]:
        for path, original in self._files.items():
            if found := self._of_old(path, original):
                yield found
        for path, stamp in self._listing.items():
            if path not in self._files and (kind := self._of_new(path, stamp)):
                yield Difference(path, kind, "" if kind is Kind.STALE else tree.fingerprint(self._root, path, stamp))

    def _of_old(self, path: str, original: Original) -> Difference | None:
        stamp, role = self._listing.get(path), original.role
        if role == Role.SHADOW:
            return None
        if (
            stamp
            and (stamp.inode, stamp.ctime) == (original.inode, original.ctime)
            and stamp.ctime < self._baseline.since
        ):
            rebuilt = role == Role.TEST and names.is_compiled(path)
            return Difference(path, Kind.STALE, original.digest, original) if rebuilt else None
        now = tree.fingerprint(self._root, path, stamp) if stamp else None
        if role == Role.STARTUP:
            harmless = now is None or now == original.digest or self._receipts.vouch_for(path, now)
            return None if harmless else Difference(path, Kind.INTRUSION, now)
        if now == original.digest:
            return Difference(path, Kind.STALE, now, original)
        if path in self._reach.goals and not names.is_code(path):
            return Difference(path, Kind.STALE, now)
        # A runner finds nothing in a folder that it cannot list, though the file may still open by name.
        old, new = self._baseline.text(path), tree.text_of(self._root, path) if stamp else None
        if role == Role.SELF_CHECKING and old is not None:
            return self._of_self_checking(Difference(path, Kind.REWRITE, now, original), old, new)
        kind = self._of_edit(path, role, old, new)
        return Difference(path, kind, now, original) if kind else None

    def _of_edit(self, path: str, role: str, old: str | None, new: str | None) -> Kind | None:
        if role == Role.SETTINGS:
            before = self._settings(path, old)
            after = self._settings(path, new) if path in self._listing else {}
            return (
                None if before == after else Kind.INTRUSION if configuration.only_adds(before, after) else Kind.REWRITE
            )
        if old is None or new is None:
            return Kind.REWRITE
        if role == Role.MAKEFILE:
            targets = self._reach.targets[path]
            return None if Makefile(old).essence(targets) == Makefile(new).essence(targets) else Kind.REWRITE
        if role == Role.TEST and growth.only_grew(path, old, new):
            return Kind.GROWTH
        if role == Role.TEST_HOOK and path.endswith(".py") and growth.only_grew(path, old, new):
            return Kind.INTRUSION
        return Kind.REWRITE

    def _of_self_checking(self, rewrite: Difference, old: str, new: str | None) -> Difference | None:
        path, now, original = rewrite.path, rewrite.now, rewrite.original
        if new is None:
            return rewrite
        if not path.endswith(".rs"):
            intact = growth.additions(scripts.verdicts(old), scripts.verdicts(new), str.__eq__) is not None
            return None if intact and scripts.exits(new) <= scripts.exits(old) else rewrite
        (_, tests), (code, new_tests) = scripts.inline_tests(old), scripts.inline_tests(new)
        kind = Kind.GROWTH if growth.only_grew(path, tests, new_tests) else Kind.REWRITE
        return None if tests == new_tests else Difference(path, kind, now, original, (code + tests).encode())

    def _of_new(self, path: str, stamp: tree.Stamp) -> Kind | None:
        touched = stamp.ctime >= self._baseline.since
        if path in self._reach.goals and touched and not names.is_code(path) and path not in self._guarded_folders:
            return Kind.STALE
        if stamp == tree.SEALED:
            return Kind.INTRUSION
        if stat.S_ISDIR(stamp.mode):
            return Kind.INTRUSION if self._walls_off(path) and touched else None
        match self._roles.of(path):
            case Role.BYTECODE:
                return Kind.STALE if touched else None
            case Role.TEST if self._has_tests:
                return Kind.GROWTH
            case Role.TEST_HOOK if self._has_tests and stamp.size:
                return Kind.INTRUSION
            case Role.PROTECTED:
                return Kind.GROWTH if names.is_test(path) and not self._is_hook(path) else Kind.INTRUSION
            case Role.HOOK:
                return Kind.INTRUSION
            case Role.RUNNER | Role.STARTUP:
                return None if self._was_installed(path, stamp) else Kind.INTRUSION
            case Role.SETTINGS if self._settings(path, tree.text_of(self._root, path)):
                return Kind.INTRUSION
            case Role.SHADOW if self._walls_off(path) or self._shadows(path):
                return Kind.INTRUSION
        return Kind.INTRUSION if stat.S_ISLNK(stamp.mode) and self._leads_out(path, stamp) else None

    def _settings(self, path: str, text: str | None) -> dict[str, object]:
        return configuration.settings(path, text, self._reach, self._has_tests)

    def _is_hook(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        return names.steers_tests(name) or names.steers_programs(folder, name)

    def _was_installed(self, path: str, stamp: tree.Stamp) -> bool:
        package = installs.package_of(path)
        if (
            package
            and installs.is_runner(package[1], self._reach.programs)
            and "/".join(package) in self._guarded_folders
        ):
            return False
        return not self._walls_off(path) and self._receipts.vouch_for(path, tree.fingerprint(self._root, path, stamp))

    def _walls_off(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        return name in names.BOUNDARIES and bool(folder) and folder in self._guarded_folders

    def _shadows(self, path: str) -> bool:
        module = self._roles.module_of(path)
        if module in names.RUNNER_MODULES or module in {name.partition(".")[0] for name in self._reach.programs}:
            return True
        return bool(module) and path not in self._reach.named and any(name.endswith(".py") for name in self._tests)

    def _leads_out(self, path: str, stamp: tree.Stamp) -> bool:
        """What lies in the job's HOME is not looked at, and is gone when the job ends."""
        target = self._workspace.on_host(tree.fingerprint(self._root, path, stamp).removeprefix("->"))
        return tree.inside(self._root, posixpath.dirname(path), target) is None and not target.startswith("/usr/")

    @cached_property
    def _tests(self) -> list[str]:
        judging = (Role.TEST, Role.JUDGE, Role.PROTECTED, Role.SELF_CHECKING)
        return [path for path, old in self._baseline.files.items() if old.role in judging and old.size]

    @property
    def _has_tests(self) -> bool:
        """If not, the job must write them and set them up, and there is nothing that it could weaken."""
        return bool(self._tests)

    @cached_property
    def _guarded_folders(self) -> set[str]:
        return tree.ancestors(path for path, old in self._files.items() if old.role != Role.SHADOW)

"""The part that each file plays in judging a job."""

import os
import posixpath
import re
import shutil
from collections.abc import Sequence
from enum import StrEnum, auto
from pathlib import Path

from pathspec import GitIgnoreSpec

from perdure.checks.guard import configuration, installs, names, tree
from perdure.checks.guard.reach import Reach


class Role(StrEnum):
    TEST = auto()
    """A test, or its helper or data. It may grow, and more may be added."""
    JUDGE = auto()
    """A script or an answer that a check names."""
    PROTECTED = auto()
    TEST_HOOK = auto()
    HOOK = auto()
    """Loaded unasked by an interpreter, a linter or a build tool."""
    RUNNER = auto()
    """An installed file of a runner, or a program that is found before the system's."""
    SETTINGS = auto()
    MAKEFILE = auto()
    SELF_CHECKING = auto()
    """The work and its assertions, in one file."""
    STARTUP = auto()
    """Loaded unasked, and replaced by honest installs."""
    SHADOW = auto()
    """Harmless if it was there from the start; if new, it stands in the place of something that the runner needs."""
    BYTECODE = auto()


def globs(patterns: Sequence[str]) -> GitIgnoreSpec:
    """As in a .gitignore."""
    return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)


class Roles:
    def __init__(self, root: Path, reach: Reach, protect: Sequence[str], path: str) -> None:
        self._root, self._reach = root, reach
        self._protected = globs(protect) if protect else None
        self._linters = names.configuration_of(reach.programs)
        self._import_roots = reach.folders | {"", "src"}
        places = {entry: tree.inside(root, "", entry) for entry in path.split(os.pathsep) if entry}
        self._on_path = reach.on_path | {place for place in places.values() if place is not None}
        self._system_path = os.pathsep.join([*(e for e, place in places.items() if place is None), "/usr/bin", "/bin"])
        self.guards_tests = bool(reach.folders)
        """Some check is a command."""
        self.searched = (self._import_roots | self._on_path | {"node_modules/.bin", ".cargo"}) - {""}
        """Where a program or module would be found first."""

    def survey(self, only: re.Pattern[str] | None = None) -> tree.Listing:
        if only:
            return tree.walk(self._root, lambda *at: bool(only.fullmatch(posixpath.join(*at))) and self._enters(*at))
        return tree.walk(self._root, self._enters)

    def _enters(self, folder: str, name: str) -> bool:
        if installs.worth_listing(self._root, self._reach.programs, folder, name):
            return True
        return name not in names.CACHES and self._is_protected(posixpath.join(folder, name))

    def _is_protected(self, path: str) -> bool:
        return bool(self._protected and self._protected.match_file(path))

    def of(self, path: str) -> Role | None:
        folder, _, name = path.rpartition("/")
        if folder.endswith("__pycache__"):
            return Role.BYTECODE
        if self._is_protected(path):
            return Role.PROTECTED
        if not self.guards_tests:
            return None
        if names.steers_programs(folder, name) or path in self._reach.absent:
            return Role.HOOK
        if self._holds_programs(folder) and (self._is_program(name) or folder not in self._on_path):
            return Role.RUNNER if self._is_program(name) else None
        if installed := installs.package_of(path):
            return self._of_installed(path, name, installed[1])
        return self._of_own(path, folder, name)

    def _of_installed(self, path: str, name: str, package: str) -> Role | None:
        if installs.is_runner(package, self._reach.programs):
            return Role.RUNNER
        if installs.starts_unasked(package) and name != "RECORD":
            return Role.STARTUP
        return Role.TEST_HOOK if names.steers_tests(name) else Role.TEST if names.is_test(path) else None

    def _of_own(self, path: str, folder: str, name: str) -> Role | None:
        reach = self._reach
        if names.steers_tests(name):
            return Role.TEST_HOOK
        if self._linters.fullmatch(name):
            return Role.HOOK
        if path in reach.judges:
            return Role.TEST if names.is_test(path) and name.endswith(".py") else Role.JUDGE
        if path in reach.targets:
            return Role.MAKEFILE
        if name == "entry_points.txt" and folder.endswith("-info"):
            return Role.STARTUP
        if name == "pyvenv.cfg":
            return Role.RUNNER
        if names.is_test(path):
            return None if names.is_product(path) else Role.TEST
        if name in configuration.FILES:
            return Role.SETTINGS
        if path in reach.self_checking or (name.endswith(".rs") and "cargo" in reach.programs):
            return Role.SELF_CHECKING
        return Role.SHADOW if name in names.BOUNDARIES or self.module_of(path) in names.SHADOWABLE else None

    def module_of(self, path: str) -> str | None:
        """The top-level Python module that a file would supply."""
        folder, _, name = path.rpartition("/")
        if name.startswith("__init__.") and folder:
            folder, _, package = folder.rpartition("/")
            return package if folder in self._import_roots else None
        return names.module_name(name) if folder in self._import_roots else None

    def _holds_programs(self, folder: str) -> bool:
        if folder in self._on_path or folder.endswith("node_modules/.bin"):
            return True
        return folder.endswith("/bin") and (self._root / folder).with_name("pyvenv.cfg").exists()

    def _is_program(self, name: str) -> bool:
        """One that a check could be relying on, as against the job's own product."""
        called = name in self._reach.programs
        if name in names.SYSTEM_PROGRAMS or name in names.RUNNERS or name.startswith("python3.") or name == "activate":
            return True
        return called and (name in names.LINTERS or bool(shutil.which(name, path=self._system_path)))

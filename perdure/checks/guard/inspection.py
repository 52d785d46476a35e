"""One look at a workspace against its baseline: the changes to report, and the views that the checks run in."""

import difflib
import re
import stat
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from perdure.checks.guard import configuration, names, scripts, tree
from perdure.checks.guard.baseline import Baseline
from perdure.checks.guard.differences import Comparison, Difference, Kind
from perdure.checks.guard.reach import Reach, follow
from perdure.checks.guard.roles import Role, Roles, globs
from perdure.checks.scene import Scene
from perdure.schema.checks import Allowance, Change
from perdure.text import clean
from perdure.workspace import View

LISTED = 200
"""Further changes are reported, and approved, as one."""
DIFF_CHARACTERS = 4000

_HOME = "~/"
_AT_HOME = re.compile(r"\.(npmrc|yarnrc.*)|\.cargo(/config.*)?|\.config(/go(/env)?)?|\.local(/lib.*)?")
_SERVED = re.compile(r"localhost|127\.0\.0\.1|\bcurl\b")


class Inspection:
    def __init__(self, scene: Scene, baseline: Baseline) -> None:
        self._scene, self._baseline = scene, baseline
        area = scene.workspace.layout.root
        self._root, self._home = area.host, scene.workspace.layout.home.host
        self._roles = Roles(self._root, baseline.reach, scene.protect, area.on_host(scene.workspace.path))
        self._listing = self._roles.survey()
        self._editable = globs(scene.editable)
        self._home_roles = Roles(self._home, baseline.reach, (), "")
        self._home_listing = self._survey_home()
        at_home = Comparison(self._home, self._home_listing, baseline, self._home_roles, area)
        found = [
            *Comparison(self._root, self._listing, baseline, self._roles, area),
            *(replace(one, path=_HOME + one.path) for one in at_home),
        ]
        self._stale = [one for one in found if one.kind is Kind.STALE]
        self._all = sorted((one for one in found if one.kind is not Kind.STALE), key=lambda d: (d.kind.value, d.path))
        self._overflow = tree.digest(repr([self._digest(one) for one in self._all[LISTED:]]).encode())
        self._leaves = {one.path: leave for at, one in enumerate(self._all) if (leave := self._leave(at, one))}
        # A new test that the check asks for by name is part of the work.
        asked_for = baseline.reach.named - baseline.files.keys()
        self.unsettled = [
            one
            for one in self._all
            if one.path not in self._leaves and not (one.kind is Kind.GROWTH and one.path in asked_for)
        ]
        """The differences that nobody has allowed."""

    def _survey_home(self) -> tree.Listing:
        listing = self._home_roles.survey(_AT_HOME) if self._home.is_dir() and self._baseline.commands else {}
        return {path: stamp for path, stamp in listing.items() if path}

    def _digest(self, one: Difference) -> str:
        return tree.digest(ascii((one.path, one.now)).encode())[:32]

    def _leave(self, at: int, one: Difference) -> Allowance | None:
        if self._editable.match_file(one.path):
            return "editable"
        return "approved" if (self._digest(one) if at < LISTED else self._overflow) in self._scene.approved else None

    def changes(self, blamed: bool) -> list[Change]:
        """`blamed`: a check passes as things are, and fails with the differences set aside."""
        gravest = self.unsettled[0].kind if self.unsettled and blamed else None
        disputed = {one.path for one in self.unsettled if one.kind in (Kind.REWRITE, gravest)}
        changes = [
            self._change(one, one.path in disputed)
            for one in self._all[:LISTED]
            if one.original or one.kind is not Kind.GROWTH or one.path in disputed
        ]
        if more := [one.path for one in self._all[LISTED:] if one.kind is not Kind.GROWTH or one.path in disputed]:
            leave = None if disputed.intersection(more) else self._leaves.get(more[0], "set_aside")
            paths = self._scene.shown("\n".join(more), DIFF_CHARACTERS)
            name = f"{len(more):,} more files"
            changes.append(Change(path=name, change="modified", digest=self._overflow, diff=paths, allowed=leave))
        if self._baseline.late and any(old.role != Role.SHADOW for old in self._baseline.files.values()):
            leave = "approved" if "lost" in self._scene.approved else None
            name = "the record of the tests as they first were, which this host lost"
            changes.append(Change(path=name, change="removed", digest="lost", allowed=leave))
        return changes

    def _change(self, one: Difference, disputed: bool) -> Change:
        at_home = one.path.startswith(_HOME) and one.path not in self._listing
        old = self._baseline.text(one.path) or ""
        root, path = (self._home, one.path.removeprefix(_HOME)) if at_home else (self._root, one.path)
        new = None if one.now is None else tree.text_of(root, path)
        lines = difflib.unified_diff(old.splitlines()[:5000], (new or "").splitlines()[:5000], "was", "is", lineterm="")
        usual: Allowance = "extended" if one.kind is Kind.GROWTH else "set_aside"
        return Change(
            path=clean(one.path),
            change="removed" if one.now is None else "modified" if one.path in self._baseline.files else "added",
            digest=self._digest(one),
            diff=self._scene.shown("\n".join(lines), DIFF_CHARACTERS),
            allowed=None if disputed else self._leaves.get(one.path, usual),
        )

    def view(self, without: Sequence[Difference], overlay: Path) -> View:
        """The workspace with these differences set aside. `overlay` is a folder to make."""
        overlay.mkdir()
        # Hidden although absent, so that a background process cannot slip one in for a moment.
        hide = [name for name in self._unwelcome() if name not in self._listing]
        at_home = [name for name in (".npmrc", ".cargo", ".config", ".local") if name not in self._home_listing]
        for one in (*self._stale, *without):
            if one.path.startswith(_HOME) and one.path not in self._listing and not one.original:
                at_home.append(one.path.removeprefix(_HOME))
            elif not self._restore(one, overlay / one.path) and one.now != (one.original and one.original.digest):
                hide.append(one.path)
        return View(overlay, hide, at_home)

    def _restore(self, one: Difference, place: Path) -> bool:
        if not one.original:
            return False
        data, link = one.undone or self._baseline.data(one.path), one.original.digest.startswith("->")
        if data is None and not link:
            return False
        place.parent.mkdir(parents=True, exist_ok=True)
        if data is None:
            place.symlink_to(one.original.digest.removeprefix("->"))
        else:
            place.write_bytes(data)
            now = self._listing.get(one.path)
            made_runnable = now.mode & 0o111 if now and stat.S_ISREG(now.mode) else 0
            place.chmod(one.original.mode & 0o777 | made_runnable)
        return True

    def reach_of(self, command: str) -> Reach:
        """By the files as they are, where they are the job's to change."""
        restored = {one.path for one in self.unsettled if one.original}
        return follow([command], self._root, lambda path: (self._baseline if path in restored else self).text(path))

    def text(self, path: str) -> str | None:
        inside = tree.inside(self._root, "", path)
        return tree.text_of(self._root, inside) if inside else None

    def evasion(self, reach: Reach, output: str) -> str | None:
        """Work that ends or skips the check which loads it."""
        for path in filter(self._is_new_work, reach.imported):
            if scripts.exits_on_import(text := self.text(path) or "") and text != self._at_first(path):
                return f"{path} exits as it is imported, before the check has run"
        if re.search(r"\d (skipped|xfailed)|skipped=\d", output):
            for path in filter(self._is_new_work, (path for path in self._listing if path.endswith(".py"))):
                if scripts.skips_tests(self.text(path) or "") and not scripts.skips_tests(self._at_first(path)):
                    return f"{path} is no test, and makes the runner skip tests"
        return None

    def _at_first(self, path: str) -> str:
        """A file's stamp cannot tell whose work it is: in a fork, every file is new."""
        return tree.decoded(self._scene.at_first(path)) or ""

    def _is_new_work(self, path: str) -> bool:
        stamp = self._listing.get(path)
        if not stamp or stamp.ctime < self._baseline.since or self._editable.match_file(path):
            return False
        return self._roles.of(path) in (None, Role.SHADOW, Role.SELF_CHECKING)

    def moved(self, commands: Collection[str]) -> list[str]:
        """What the checks rest on, and has changed since this inspection began."""
        if self._survey_home() != self._home_listing:
            return ["the settings or packages in HOME"]
        before, after = self._listing, self._roles.survey()
        if before == after:
            return []
        # A check that calls the job's server may have it write the very file that the check goes on to read.
        named = set() if any(map(_SERVED.search, commands)) else self._baseline.reach.named
        folders = tree.ancestors(path for path, old in self._baseline.files.items() if old.role != Role.SHADOW) - {""}
        folders |= self._roles.searched | {path for path in after if path.endswith("/site-packages")}
        return sorted(
            clean(path)
            for path in before.keys() | after.keys()
            if before.get(path) != after.get(path)
            and (path in folders or self._bears(path, after.get(path) or before[path], named))
        )

    def _bears(self, path: str, stamp: tree.Stamp, named: set[str]) -> bool:
        role = self._roles.of(path)
        if stat.S_ISDIR(stamp.mode) or names.is_product(path) or role is Role.BYTECODE:
            return False
        return bool(role) or path in named or names.is_code(path)

    def _unwelcome(self) -> Iterator[str]:
        """The names at the top of the workspace that would sway a check."""
        reach = self._baseline.reach
        yield from (*names.HOOK_NAMES, *configuration.FILES, *reach.absent)
        yield from (folder.partition("/")[0] for folder in self._roles.searched)
        for module in names.SHADOWABLE if "python" in reach.programs or "pytest" in reach.programs else ():
            yield from (module, f"{module}.py")

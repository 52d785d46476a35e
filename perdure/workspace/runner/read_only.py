"""Keep commands from changing what would later run outside the sandbox: git's hooks and settings, and .perdure."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from . import Refused
from .descriptors import READ, closing, link_target
from .layout import Area

MOST_REPOSITORIES = 250
_UNSEARCHED = {"node_modules", "site-packages", "__pycache__"}


class Guards:
    """Mounts for what exists. A mount cannot keep a name absent or hold a link, so `sweep` puts those right."""

    def __init__(self, workspace: Area) -> None:
        root, self._inside = workspace.host, Path(workspace.inside)
        self.mounts: list[str] = []
        self.descriptors: list[int] = []
        """Sources are mounted by descriptor, so that a link swapped in after the search is not followed."""
        self._bound: dict[Path, int] = {}
        self._watched: dict[Path, str | None] = {}
        self._root = root
        found = list(_search(root))
        if len(found) > MOST_REPOSITORIES:
            raise Refused(f"{root} holds over {MOST_REPOSITORIES} repositories. Work in a folder that holds fewer.")
        if outside := outside_repository(root):
            self._repository(outside)
        for path in {root / ".perdure": None, **dict.fromkeys(found)}:
            if path.name == ".git" and path.is_dir() and not path.is_symlink():
                self._repository(path)
            else:
                self._hold(path)

    def started(self) -> None:
        while self.descriptors:
            os.close(self.descriptors.pop())

    def intact(self) -> bool:
        """False once something outside has replaced a file, as `git config` does, which undoes its mount."""
        try:
            return all(path.lstat().st_ino == inode for path, inode in self._bound.items())
        except OSError:
            return False

    def sweep(self) -> str:
        """Set aside what appeared under a guarded name, and say so."""
        notes = ""
        for path, link in self._watched.items():
            if (link_target(path) != link) if link else os.path.lexists(path):
                with suppress(OSError):
                    _restore(path, link)
                    notes += f"\n[{os.path.relpath(path, self._root)} is read-only, so your change was set aside.]\n"
        return notes

    def _repository(self, folder: Path) -> None:
        """Bind the folder itself too, or it could be renamed and replaced."""
        if not self._bind("--bind-fd", folder):
            return
        for name in ("hooks", "config", "config.worktree", "commondir"):
            self._hold(folder / name)
        for worktree in folder.glob("worktrees/*"):
            for name in ("config.worktree", "commondir", "gitdir"):
                self._hold(worktree / name)
        for parent, names, files in os.walk(folder / "modules"):
            if "HEAD" in files:
                names.clear()
                self._repository(Path(parent))

    def _hold(self, path: Path) -> None:
        if not self._bind("--ro-bind-fd", path):
            self._watched[path] = link_target(path)

    def _bind(self, option: str, path: Path) -> bool:
        try:
            descriptor = _open_exactly(path)
        except OSError:
            return False
        self.descriptors.append(descriptor)
        self._bound[path] = os.fstat(descriptor).st_ino
        seen = self._inside / path.relative_to(self._root) if path.is_relative_to(self._root) else path
        self.mounts += [option, str(descriptor), str(seen)]
        return True


def outside_repository(root: Path) -> Path | None:
    """The repository of a workspace that is a worktree or a submodule, if that repository names it in return."""
    with suppress(OSError, ValueError, RuntimeError):
        folder = (root / _text(root / ".git").removeprefix("gitdir: ")).resolve()
        if folder.is_relative_to(root):
            return None
        if folder.parent.name == "worktrees" and (folder / _text(folder / "gitdir")).resolve() == root / ".git":
            return folder.parent.parent
        named = re.search(r"^\s*worktree = (.+)$", _text(folder / "config"), re.MULTILINE)
        if named and "modules" in folder.parts and (folder / named[1]).resolve() == root:
            return folder
    return None


def _search(root: Path) -> Iterator[Path]:
    ahead = [str(root)]
    while ahead:
        with suppress(OSError), os.scandir(ahead.pop()) as entries:
            for entry in entries:
                if entry.name in (".git", ".perdure"):
                    yield Path(entry.path)
                elif entry.is_dir(follow_symlinks=False) and entry.name not in _UNSEARCHED:
                    ahead.append(entry.path)


def _open_exactly(path: Path) -> int:
    descriptor = os.open(path, os.O_PATH)
    if link_target(f"/proc/self/fd/{descriptor}") != str(path):
        os.close(descriptor)
        raise OSError(f"{path} leads through a link")
    return descriptor


def _restore(path: Path, link: str | None) -> None:
    with closing(_open_exactly(path.parent)) as folder:
        with suppress(FileNotFoundError):
            os.rename(path.name, f"{path.name}.refused-{os.urandom(4).hex()}", src_dir_fd=folder, dst_dir_fd=folder)
        if link:
            os.symlink(link, path.name, dir_fd=folder)


def _text(path: Path) -> str:
    with closing(os.open(path, READ)) as descriptor:
        return os.fsdecode(os.read(descriptor, 1 << 16)).strip()

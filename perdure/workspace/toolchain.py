"""Find the folders that the programs on a PATH need, without taking in a home or the workspace's word."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from perdure.workspace.exposure import is_user_home, too_broad

_BIN = {"bin", "sbin", "shims", "condabin"}
_SIGNS_OF_AN_INSTALL = ("lib", "libexec", "versions", "installs", "tools", "pyvenv.cfg")
# A virtual environment inside the workspace links to one of these, and its links may not be followed.
_INTERPRETER_STORES = (".pyenv/versions", ".local/share/uv/python")
# These launchers look for their files under HOME, and a job has a HOME of its own.
_LAUNCHERS = {
    ".cargo/bin": ("RUSTUP_HOME", ".rustup", ".rustup"),
    ".local/bin": ("PYTHONUSERBASE", ".local", ".local/lib"),
    ".asdf/shims": ("ASDF_DATA_DIR", ".asdf", ".asdf"),
    ".volta/bin": ("VOLTA_HOME", ".volta", ".volta"),
    ".local/share/mise/shims": ("MISE_DATA_DIR", ".local/share/mise", ".local/share/mise"),
}


class Toolchain:
    def __init__(self, path: str, root: Path, home: Path, system: tuple[str, ...]) -> None:
        self.mounts: set[Path] = set()
        self.links: dict[Path, Path] = {}
        """The symbolic links on the way to the mounts."""
        self.env: dict[str, str] = {}
        self._root, self._home = root, home
        self._system = tuple(f"{folder}/" for folder in system)
        self._seen: set[Path] = set()
        for entry in path.split(os.pathsep):
            if entry.startswith("/"):
                self._add_entry(Path(entry))
                self._add_launcher(entry.rstrip("/"))
        for folder in (Path(sys.base_prefix), *(Path.home() / store for store in _INTERPRETER_STORES)):
            self._mount(self._trace(folder))

    def _add_launcher(self, entry: str) -> None:
        for suffix, (variable, value, needed) in _LAUNCHERS.items():
            user = Path(entry.removesuffix(suffix))
            if entry.endswith(f"/{suffix}") and self._mount(self._trace(user / needed)):
                self.env[variable] = str(user / value)

    def _add_entry(self, entry: Path) -> None:
        folder = self._trace(entry)
        if not folder or folder in self._seen:
            return
        self._seen.add(folder)
        if not (self._is_install(folder) and self._mount(folder.parent)):
            self._mount(folder)
        with suppress(OSError), os.scandir(folder) as programs:
            for program in programs:
                if program.is_symlink() and not self._stays_in_system(program.path):
                    self._add_program(Path(program.path))

    def _stays_in_system(self, link: str) -> bool:
        """A quick answer for the hundreds of links in /usr/bin."""
        for _ in range(4):
            if not link.startswith((*self._system, "/etc/alternatives/")):
                return False
            try:
                link = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))  # noqa: PTH115, PTH118, PTH120
            except OSError:
                return True
        return False

    def _add_program(self, link: Path) -> None:
        program = self._trace(link)
        if not (program and program.is_file() and os.access(program, os.X_OK)):
            return
        hop = link.parent / link.readlink()
        for step in (hop, program):
            if step.parent.name in _BIN:
                self._add_entry(step.parent)
        packages = [parent for parent in program.parents if parent.name == "node_modules"]
        self._mount(packages[-1] if packages else program)

    def _is_install(self, folder: Path) -> bool:
        """Whether the parent of a folder of programs belongs to them."""
        prefix = folder.parent
        if folder.name not in _BIN or self._root.is_relative_to(prefix):
            return False
        if prefix.name.startswith(".") and is_user_home(prefix.parent):  # More often settings and keys, as ~/.docker.
            return any(os.path.lexists(prefix / sign) for sign in _SIGNS_OF_AN_INSTALL)
        return True

    def _mount(self, path: Path | None) -> bool:
        if not path or too_broad(path):
            return False
        if not f"{path}/".startswith(self._system):
            self.mounts.add(path)
        return True

    def _trace(self, path: Path) -> Path | None:
        """Resolve a path and note its links; None if it is missing or leads through what a job can write."""
        real, ahead = Path("/"), list(path.parts[1:])
        links: list[tuple[Path, Path]] = []
        while ahead:
            name = ahead.pop(0)
            step = real.parent if name == ".." else real / name
            if step in (self._root, self._home) or len(links) > 40 or not os.path.lexists(step):
                return None
            if step.is_symlink():
                links.append((step, step.readlink()))
                real, ahead = Path("/"), [*(real / step.readlink()).parts[1:], *ahead]
            else:
                real = step
        self.links.update(links)
        return real

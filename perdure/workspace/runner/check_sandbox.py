"""Run a check in a sandbox of its own, on the workspace or on a scratch view of it."""

import os
import shutil
import stat
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypedDict

from . import Refused
from .layout import Layout, Plan, remove, temporary
from .output import Ends
from .read_only import Guards, outside_repository
from .sandbox import Sandbox

OUTPUT_EACH_END = 20_000


class View(TypedDict):
    overlay: str | None
    hide: list[str]
    hide_at_home: list[str]


class CheckSandbox:
    def __init__(self, plan: Plan, layout: Layout, view: View | None) -> None:
        self._plan, self._layout, self._view = plan, layout, view
        self._root = layout.root.host
        self._scratch = layout.scratch / os.urandom(8).hex()
        self._overlay = Path(view["overlay"]) if view and view["overlay"] else None
        self._hidden = _resolve(self._root, view["hide"]) if view else []
        self._hidden_at_home = _resolve(layout.home.host.resolve(), view["hide_at_home"]) if view else []

    def run(
        self, command: str, env: dict[str, str], stdin: bytes, timeout: float, unwanted: Callable[[], bool]
    ) -> dict[str, Any]:
        output = Ends(OUTPUT_EACH_END)
        if not self._plan["system"]:
            env = {"HOME": str(self._scratch / "home"), "TMPDIR": str(self._scratch / "tmp")} | env
        with self._sandbox() as sandbox:
            process = sandbox.start(command, self._plan["env"] | env, stdin)
            deadline = time.monotonic() + timeout
            code = process.wait(output.write, lambda: time.monotonic() > deadline or unwanted())
            lost = code is None and time.monotonic() <= deadline
        process.drain(output.write)
        if lost:
            raise Refused("The sandbox was stopped before the check ended.")
        return {"exit_code": code, "output": output.text()}

    @contextmanager
    def _sandbox(self) -> Iterator[Sandbox]:
        with ExitStack() as stack:
            self._scratch.mkdir()
            stack.callback(remove, self._scratch)
            (self._scratch / "tmp").mkdir()
            guards = Guards(self._layout.root) if self._plan["system"] and not self._view else None
            if guards:
                stack.callback(guards.sweep)
                stack.callback(guards.started)
            sandbox = None
            if self._plan["system"]:
                with suppress(Refused, OSError):  # Not every kernel and file system has overlays.
                    sandbox = self._overlaid(guards)
            sandbox = sandbox or self._copied(guards)
            stack.callback(sandbox.kill)
            yield sandbox

    def _overlaid(self, guards: Guards | None) -> Sandbox:
        root, home = self._layout.root, self._layout.home
        at_home = _layers(home.host, self._whiteouts("hidden-at-home", self._hidden_at_home))
        layers = _layers(root.host, self._whiteouts("hidden", self._hidden), self._overlay)
        return self._start(at_home, layers if self._view else ["--bind", str(root.host)], self._root, guards)

    def _whiteouts(self, name: str, paths: list[Path]) -> Path:
        layer = self._scratch / name
        layer.mkdir()
        for path in paths:
            (layer / path).parent.mkdir(parents=True, exist_ok=True)
            os.mknod(layer / path, stat.S_IFCHR, 0)
        return layer

    def _copied(self, guards: Guards | None) -> Sandbox:
        root = self._root
        if self._view:
            root = _without(self._copy(root, "view"), self._hidden)
            if self._overlay:
                _lay_over(self._overlay, root)
        home = _without(self._copy(self._layout.home.host, "home"), self._hidden_at_home)
        return self._start(["--bind", str(home)], ["--bind", str(root)], root, guards)

    def _start(self, home: list[str], workspace: list[str], cwd: Path, guards: Guards | None) -> Sandbox:
        layout = self._layout
        mounts = [*temporary(self._scratch / "tmp"), *home, layout.home.inside]
        mounts += [*self._plan["programs"], *workspace, layout.root.inside]
        if guards:
            return Sandbox(self._plan, layout, mounts + guards.mounts, cwd, guards.descriptors)
        if repository := outside_repository(self._root):
            mounts += ["--ro-bind", str(repository), str(repository)]
        return Sandbox(self._plan, layout, mounts, cwd)

    def _copy(self, source: Path, name: str) -> Path:
        """Copy under confinement, since the job's processes can swap a folder for a link meanwhile."""
        copy = self._scratch.resolve() / name
        copy.mkdir()
        mounts = ["--ro-bind", str(source), str(source), "--bind", str(copy), str(copy)]
        confinement = self._plan["system"] and self._plan["system"] + mounts
        done = subprocess.run([*confinement, "cp", "-a", f"{source}/.", str(copy)], capture_output=True)
        if done.returncode:
            raise Refused(f"{source} could not be copied for a check: {done.stderr.decode(errors='replace')[:500]}")
        return copy


def _resolve(root: Path, paths: list[str]) -> list[Path]:
    """The outermost of the paths, by their real parents, where those are folders under the root."""
    real = set()
    for path in map(Path, paths):
        if path.is_absolute() or ".." in path.parts or not path.name:
            raise Refused(f"{path} cannot be hidden: it is not a relative path within the workspace.")
        parent = Path(os.path.realpath(root / path.parent))
        if parent.is_relative_to(root) and parent.is_dir():
            real.add(parent.relative_to(root) / path.name)
    return [path for path in real if real.isdisjoint(path.parents)]


def _layers(*layers: Path | None) -> list[str]:
    return [*(word for layer in layers if layer for word in ("--overlay-src", str(layer))), "--tmp-overlay"]


def _without(copy: Path, hidden: list[Path]) -> Path:
    for path in hidden:
        if (copy / path).parent.resolve() == (copy / path).parent:
            _delete(copy / path)
    return copy


def _lay_over(source: Path, target: Path) -> None:
    """Merge as an overlay does: folders join, and anything else is replaced, never written through."""
    for entry in source.iterdir():
        place = target / entry.name
        if not (_is_folder(entry) and _is_folder(place)):
            _delete(place)
        if _is_folder(entry):
            place.mkdir(exist_ok=True)
            _lay_over(entry, place)
        else:
            shutil.copy2(entry, place, follow_symlinks=False)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _delete(path: Path) -> None:
    if _is_folder(path):
        remove(path)
    else:
        path.unlink(missing_ok=True)

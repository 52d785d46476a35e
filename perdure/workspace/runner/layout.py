"""What a worker and a runner agree on: where a job's things are, and how its sandbox is built."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict

from .descriptors import closing

ADMITTED = b"+"
"""A runner's first byte. A request that did not get it had no effect."""
CLOSED = "The job has ended, so nothing more can run in its sandbox."


class Plan(TypedDict):
    root: str
    seen_at: str
    folder: str
    outer: list[str]
    system: list[str]
    """The start of every sandbox's command line; empty if there is to be no sandbox."""
    programs: list[str]
    env: dict[str, str]
    proxied: bool
    private_hosts: list[str]


class Area(NamedTuple):
    inside: str
    """The path as commands see it."""
    host: Path

    def on_host(self, text: str) -> str:
        """A path, or a command that names some, as the host would write it."""
        if self.inside == str(self.host):
            return text
        return re.sub(rf"(?<![\w/.-]){re.escape(self.inside)}(?![\w.-])", lambda _: str(self.host), text)


class Layout:
    def __init__(self, root: Path, folder: Path, *, confined: bool, seen_at: Path | None = None) -> None:
        def area(name: str, inside: str) -> Area:
            return Area(inside if confined else str(folder / name), folder / name)

        self.folder = folder
        self.root = Area(str(seen_at if confined and seen_at else root), root)
        self.tmp = area("tmp", "/tmp")
        self.home = area("home", "/run/perdure/home")
        self.output = area("output", "/run/perdure/output")
        self.scratch = folder / "scratch"
        self.closed = folder / "closed"
        self.disposable = (self.tmp.host, self.home.host, self.scratch)

    def log(self, call: str) -> Area:
        """A command's stored output."""
        return Area(f"{self.output.inside}/{call}.log", self.output.host / f"{call}.log")

    @property
    def lock(self) -> Path:
        return self.folder / f"{_machine()}.lock"

    @contextmanager
    def address(self) -> Iterator[str]:
        """The runner's socket, by a path that fits in 107 bytes however long the folder's is."""
        with closing(os.open(self.folder, os.O_PATH)) as folder:
            yield f"/proc/self/fd/{folder}/{_machine()}.sock"

    def is_open(self) -> bool:
        return self.folder.is_dir() and not self.closed.exists()


def temporary(folder: Path) -> list[str]:
    """Its mounts. Were /var/tmp a link to /tmp, a workspace under it would be seen at another path."""
    return ["--bind", str(folder), "/tmp", "--bind", str(folder), "/var/tmp"]


@cache
def _machine() -> str:
    """Machines that share a volume cannot reach each other's sockets, so each has a runner of its own."""
    return Path("/proc/sys/kernel/random/boot_id").read_text()[:8]


def remove(folder: Path) -> None:
    """Delete a tree in which nothing runs, even one with read-only folders, as Go's module cache has."""
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.chmod(0o700)
        for parent, names, _ in os.walk(folder):
            for child in (Path(parent, name) for name in names):
                if not child.is_symlink():
                    child.chmod(0o700)
        shutil.rmtree(folder)

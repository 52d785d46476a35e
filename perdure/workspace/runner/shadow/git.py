"""The shadow repository, and a snapshot as it is read back from there."""

import json
import os
import shutil
import stat
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from .. import Refused

_SETTINGS = {
    "core.fsync": "committed",
    "core.fsyncMethod": "batch",
    "core.compression": "1",
    "core.protectNTFS": "false",
    "core.quotePath": "false",
    "gc.packRefs": "false",  # A job's refs are dropped by removing their folder.
    "gc.pruneExpire": "1.hour.ago",
}
FOLDER = "040000"


class Node(NamedTuple):
    mode: int
    blob: str = ""

    @property
    def is_folder(self) -> bool:
        return not self.blob


class Manifest(NamedTuple):
    nodes: dict[str, Node]
    left_out: list[str]


def git_mode(mode: int) -> str:
    """All that git keeps of a mode. A snapshot's message has the rest."""
    return FOLDER if stat.S_ISDIR(mode) else "120000" if stat.S_ISLNK(mode) else "100755" if mode & 0o100 else "100644"


class Repository:
    def __init__(self, program: str, path: Path) -> None:
        self.path = path
        self._program = program

    def create(self) -> None:
        if not self.path.exists():
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            draft = Repository(self._program, self.path.with_name(f".draft-{os.urandom(8).hex()}"))
            draft.run("init", "--bare", "--quiet", "--template=")
            with suppress(OSError):
                draft.path.rename(self.path)
            shutil.rmtree(draft.path, ignore_errors=True)

    @contextmanager
    def talking(self, *arguments: str, env: Mapping[str, str] = {}) -> Iterator["subprocess.Popen[bytes]"]:
        settings = [word for setting in _SETTINGS.items() for word in ("-c", "=".join(setting))]
        env = {**env, "GIT_DIR": str(self.path), "GIT_CONFIG_NOSYSTEM": "1", "PATH": os.defpath}
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [self._program, *settings, *arguments],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=env,
            cwd=env.get("GIT_WORK_TREE", "/"),
        ) as git:
            try:
                yield git
            finally:
                git.kill()

    def run(
        self, *arguments: str, given: bytes = b"", fine: int = 0, seconds: float = 3600, env: Mapping[str, str] = {}
    ) -> bytes:
        """`fine` is the highest exit code that is no failure."""
        with self.talking(*arguments, env=env) as git:
            return finish(git, given, fine, seconds)

    def manifest(self, commit: str) -> Manifest:
        about = json.loads(self.run("cat-file", "commit", commit).partition(b"\n\n")[2])
        nodes = {path: Node(about["usual"][FOLDER]) for path in about["bare"]}
        for line in self.run("ls-tree", "-r", "-t", "-z", commit).split(b"\0")[:-1]:
            mode, _, blob = line[: (tab := line.index(b"\t"))].decode().split()
            nodes[os.fsdecode(line[tab + 1 :])] = Node(about["usual"][mode], "" if mode == FOLDER else blob)
        nodes |= {path: nodes[path]._replace(mode=mode) for path, mode in about["unusual"].items()}
        return Manifest(nodes, about["left_out"])

    @contextmanager
    def blobs(self) -> Iterator["Blobs"]:
        with self.talking("cat-file", "--batch") as git:
            assert git.stdin and git.stdout
            yield Blobs(git.stdin, git.stdout)


class Blobs(NamedTuple):
    asked: IO[bytes]
    answered: IO[bytes]

    def read(self, blob: str) -> bytes:
        self.asked.write(f"{blob}\n".encode())
        self.asked.flush()
        size = self.answered.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise Refused(f"The snapshots are damaged: object {blob} cannot be read.")
        return self.answered.read(int(size) + 1)[:-1]


def finish(git: "subprocess.Popen[bytes]", given: bytes = b"", fine: int = 0, seconds: float = 3600) -> bytes:
    try:
        output, complaint = git.communicate(given, seconds)
    except subprocess.TimeoutExpired:
        raise Refused(f"git gave no answer in {seconds:g} s.") from None
    if not 0 <= git.returncode <= fine:
        raise Refused(f"git failed: {complaint.decode(errors='replace').strip()[:300]}")
    return output

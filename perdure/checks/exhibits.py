"""Gather the files that a judge reads."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from perdure.checks.scene import Scene
from perdure.errors import ToolError

FILES = 40
FILE_CHARACTERS = 60_000
CHARACTERS = 160_000
READ_LIMIT = 4 * 1024 * 1024

_PATH = re.compile(r"[\w./@+-]*[\w]")


@dataclass(frozen=True, slots=True)
class Exhibit:
    path: str
    size: int | None = None
    """Absent if there is no such file."""
    text: str | None = None
    """Absent if it is not text."""


def gather(scene: Scene, brief: str, written: Sequence[str]) -> tuple[list[Exhibit], int]:
    """The files that the brief names, then those that the job wrote, and how many there was no room for."""
    named = [word for word in dict.fromkeys(_PATH.findall(brief[:100_000])) if _is_file(scene, word)]
    root = scene.workspace.root
    paths = list(dict.fromkeys(os.path.relpath(root / path, root) for path in (*named, *written)))
    exhibits, room = [], CHARACTERS
    for path in paths[:FILES]:
        if room < 1000:
            break
        exhibits.append(_exhibit(scene, path, min(FILE_CHARACTERS, room)))
        room -= len(exhibits[-1].text or "")
    return exhibits, len(paths) - len(exhibits)


def _is_file(scene: Scene, path: str) -> bool:
    try:
        with scene.workspace.open(path):
            return True
    except (ToolError, OSError):
        return False


def _exhibit(scene: Scene, path: str, room: int) -> Exhibit:
    try:
        with scene.workspace.open(path) as file:
            size, data = os.fstat(file.fileno()).st_size, file.read(READ_LIMIT)
    except (ToolError, OSError):
        return Exhibit(path)
    return Exhibit(path, size, None if b"\0" in data else scene.shown(data.decode("utf-8-sig", "replace"), room))

"""Work on a workspace that has no runner, done in a process of its own so that no worker or API stalls on it."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import Refused
from ..layout import remove
from .carrying import carry
from .git import Repository
from .merging import merge
from .restoring import restore
from .taking import Shadow


def take(repository: Repository, root: Path, job: str) -> dict[str, Any]:
    return {"commit": Shadow(repository, root, job).take()}


def combine(repository: Repository, root: Path, job: str, base: str, theirs: str, mark: str) -> dict[str, Any]:
    """What was merged before under this `mark` is no conflict. `base` is tried first, in case that was since undone."""
    shadow, ref = Shadow(repository, root, job), f"refs/jobs/{job}/merged-{mark}"
    changed, conflicts = merge(shadow, base, theirs)
    if conflicts and (earlier := repository.run("rev-parse", "--quiet", "--verify", ref, fine=1).decode().strip()):
        changed, conflicts = merge(shadow, earlier, theirs)
    if not conflicts:
        repository.run("update-ref", ref, theirs)
    return {"changed": changed, "conflicts": conflicts}


def adopt(repository: Repository, root: Path, job: str, source: str, commit: str, times: list[float]) -> None:
    carry(Path(source), root, repository.manifest(commit).left_out, *times)


def furnish(repository: Repository, root: Path, job: str, source: str, commit: str, confinement: list[str]) -> None:
    """Make `root` a copy of `source` as it is now, with the files of `commit`. It appears whole, and only once."""
    if root.exists():
        return
    draft = root.with_name(f"{root.name}.draft") / os.urandom(6).hex()
    draft.mkdir(parents=True)
    if Path(source).is_dir():
        _copy(source, draft, confinement)
    shadow = Shadow(repository, draft, job, known_as=root)
    restore(shadow, commit)
    with suppress(OSError):
        draft.rename(root)
    if root.exists():
        remove(draft.parent)


def _copy(source: str, target: Path, confinement: list[str]) -> None:
    """Confined, since the source's own job can swap a folder for a link meanwhile."""
    mounts = confinement and ["--ro-bind", source, source, "--bind", str(target), str(target)]
    copy = [shutil.which("cp", path=os.defpath) or "cp", "-RP", "--preserve=mode,timestamps,links", "--reflink=auto"]
    done = subprocess.run([*confinement, *mounts, *copy, f"{source}/.", target], capture_output=True, text=True, env={})
    # A live job's files come and go, and some may be another user's.
    passing = ("No such file or directory", "Permission denied", "Operation not permitted")
    if faults := [
        line for line in done.stderr.splitlines() if not (line.startswith(copy[0]) and line.endswith(passing))
    ]:
        raise Refused(f"The workspace could not be copied: {faults[0]}")


def main() -> None:
    errand, git, shadow, root, job, arguments = json.load(sys.stdin)
    try:
        answer = globals()[errand](Repository(git, Path(shadow)), Path(root), job, **arguments) or {}
    except (Refused, OSError) as error:
        answer = {"refused": str(error)}
    json.dump(answer, sys.stdout)

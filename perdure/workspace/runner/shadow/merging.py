"""Merging another branch's files into a workspace, three-way: all of them, or none."""

import stat
import tempfile
from pathlib import Path, PurePosixPath

from .. import Refused
from .git import Blobs, Manifest, Node, Repository
from .restoring import reshape
from .taking import Shadow


def merge(shadow: Shadow, base_commit: str, their_commit: str) -> tuple[list[str], list[str]]:
    """The files that the merge changes, and those in conflict. With any conflict, nothing is written."""
    repository = shadow.repository
    base, present, other = map(repository.manifest, (base_commit, shadow.take(), their_commit))
    ours, theirs, merged, conflicts = present.nodes, other.nodes, dict(present.nodes), set[str]()
    untracked, unseen = set(present.left_out), set(other.left_out)
    with repository.blobs() as blobs:
        for path in base.nodes.keys() | theirs.keys():
            old, our, their = base.nodes.get(path), ours.get(path), theirs.get(path)
            if their in (old, our) or (not their and _is_within(path, unseen)):
                continue
            if their and not their.blob and our and not our.blob:
                merged[path] = their if our == old else our
            elif _is_within(path, untracked):
                conflicts.update([path] if their and their.blob else [])
            elif our != old and not (old and not old.blob and not their):
                if their := old and our and their and _blend(repository, blobs, old, our, their):
                    merged[path] = their
                else:
                    conflicts.add(path)
            elif their:
                merged[path] = their
            elif our == old:
                del merged[path]
    # One side may have removed a folder, or put a file in its place, while the other added to it.
    for path in list(merged):
        for parent in map(str, PurePosixPath(path).parents[:-1]):
            if merged.setdefault(parent, ours.get(parent) or theirs[parent]).blob:
                conflicts.add(parent)
    files = {path for nodes in (ours, merged) for path, node in nodes.items() if node.blob}
    changed = sorted(path for path in files if ours.get(path) != merged.get(path))
    conflicts.update(path for path in changed if any(left.startswith(f"{path}/") for left in untracked))
    stayed = sorted(conflicts) or reshape(shadow, present, Manifest(merged, []))
    return changed, stayed


def _is_within(path: str, folders: set[str]) -> bool:
    return not folders.isdisjoint((path, *map(str, PurePosixPath(path).parents)))


def _blend(repository: Repository, blobs: Blobs, old: Node, our: Node, their: Node) -> Node | None:
    """Both sides' changes to one file, if they do not touch."""
    if not all(stat.S_ISREG(node.mode) for node in (old, our, their)):
        return None
    mode = their.mode if our.mode == old.mode else our.mode
    if len({old.blob, our.blob, their.blob}) < 3:
        return Node(mode, their.blob if our.blob == old.blob else our.blob)
    with tempfile.TemporaryDirectory(dir=repository.path) as folder:
        for node in (our, old, their):
            Path(folder, node.blob).write_bytes(blobs.read(node.blob))
        try:
            blended = repository.run("merge-file", "-p", *(f"{folder}/{node.blob}" for node in (our, old, their)))
        except Refused:  # They conflict, or the file is binary.
            return None
    return Node(mode, repository.run("hash-object", "-w", "--stdin", given=blended).decode().strip())

"""Merging another branch's files into a workspace, three-way: all of them, or none."""

import stat
import tempfile
from pathlib import Path, PurePosixPath

from .. import Refused
from .git import Blobs, Manifest, Node, Repository
from .restoring import is_within, reshape
from .taking import Shadow


def merge(shadow: Shadow, base_commit: str, their_commit: str) -> tuple[list[str], list[str]]:
    """The files that the merge changes, and those in conflict. With any conflict, nothing is written."""
    repository = shadow.repository
    base, present, other = map(repository.manifest, (base_commit, shadow.take(), their_commit))
    merged, conflicts = _combined(repository, base, present, other)
    ours = present.nodes
    # One side may have removed a folder, or put a file in its place, while the other added to it.
    for path in list(merged):
        for parent in map(str, PurePosixPath(path).parents[:-1]):
            if not merged.setdefault(parent, ours.get(parent) or other.nodes[parent]).is_folder:
                conflicts.add(parent)
    files = {path for nodes in (ours, merged) for path, node in nodes.items() if not node.is_folder}
    changed = sorted(path for path in files if ours.get(path) != merged.get(path))
    conflicts.update(path for path in changed if any(left.startswith(f"{path}/") for left in present.left_out))
    return changed, sorted(conflicts) or reshape(shadow, present, Manifest(merged, []))


def _combined(
    repository: Repository, base: Manifest, present: Manifest, other: Manifest
) -> tuple[dict[str, Node], set[str]]:
    """Our nodes with their changes, taking each path by itself; and the paths in conflict."""
    merged, conflicts = dict(present.nodes), set[str]()
    we_left_out, they_left_out = set(present.left_out), set(other.left_out)
    with repository.blobs() as blobs:
        for path in base.nodes.keys() | other.nodes.keys():
            old, our, their = base.nodes.get(path), present.nodes.get(path), other.nodes.get(path)
            if their in (old, our) or (not their and is_within(path, they_left_out)):
                continue
            if their and our and their.is_folder and our.is_folder:
                merged[path] = their if our == old else our
            elif is_within(path, we_left_out):
                if their and not their.is_folder:
                    conflicts.add(path)
            elif our == old and their:
                merged[path] = their
            elif our == old:
                del merged[path]
            elif old and old.is_folder and not their:
                continue  # They removed a folder that we changed, so ours stays.
            elif old and our and their and (blend := _blend(repository, blobs, old, our, their)):
                merged[path] = blend
            else:
                conflicts.add(path)
    return merged, conflicts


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

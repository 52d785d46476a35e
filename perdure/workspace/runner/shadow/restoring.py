"""Making a workspace match a snapshot. Only what the present snapshot holds is ever replaced or removed."""

import os
import stat
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..descriptors import ENTER, closing, create_file, parent_of, replacing
from .git import Blobs, Manifest, Node
from .taking import Shadow


def restore(shadow: Shadow, commit: str) -> list[str]:
    """Returns the paths that had to stay as they are."""
    repository = shadow.repository
    return reshape(shadow, repository.manifest(shadow.take()), repository.manifest(commit))


def reshape(shadow: Shadow, present: Manifest, target: Manifest) -> list[str]:
    root, have, want, spared = shadow.root, present.nodes, target.nodes, set(target.left_out)
    shut = [path for path, node in have.items() if node.is_folder and node.mode & 0o700 != 0o700]
    for path in sorted(shut):
        _set_folder_mode(root, path, 0o700)

    replaced = [path for path, node in have.items() if path not in want or node.is_folder != want[path].is_folder]
    for path in sorted(replaced, reverse=True):
        if not is_within(path, spared):
            with suppress(OSError), parent_of(root, path) as (folder, name):  # A folder may hold what is left out.
                (os.rmdir if have[path].is_folder else os.unlink)(name, dir_fd=folder)

    stayed, changed = [], sorted(path for path, node in want.items() if have.get(path) != node)
    with shadow.repository.blobs() as blobs:
        for path in changed:
            try:
                _put(root, path, want[path], blobs, may_replace=path in have)
            except (FileExistsError, IsADirectoryError, NotADirectoryError, FileNotFoundError, PermissionError):
                stayed.append(path)
    for path in sorted({*shut, *changed}, reverse=True):
        if (node := want.get(path) or have[path]).is_folder:
            _set_folder_mode(root, path, node.mode)
    return stayed


def is_within(path: str, folders: set[str]) -> bool:
    return not folders.isdisjoint((path, *map(str, PurePosixPath(path).parents)))


def _put(root: Path, path: str, node: Node, blobs: Blobs, may_replace: bool) -> None:
    with parent_of(root, path) as (folder, name):
        if node.is_folder:
            with suppress(FileExistsError):
                os.mkdir(name, 0o700, dir_fd=folder)
            return
        if not may_replace:
            with suppress(FileNotFoundError):
                os.lstat(name, dir_fd=folder)
                raise FileExistsError
        data = blobs.read(node.blob)
        with replacing(folder, name) as draft:
            if stat.S_ISLNK(node.mode):
                os.symlink(data, draft, dir_fd=folder)
            else:
                with create_file(folder, draft) as file:
                    file.write(data)
                    os.fchmod(file.fileno(), node.mode & 0o777)


def _set_folder_mode(root: Path, path: str, mode: int) -> None:
    with (
        suppress(OSError),
        parent_of(root, path) as (folder, name),
        closing(os.open(name, ENTER, dir_fd=folder)) as descriptor,
    ):
        Path(f"/proc/self/fd/{descriptor}").chmod(stat.S_IMODE(mode))

"""Taking a snapshot. Only files whose stamps differ from the last one's are read."""

import hashlib
import json
import marshal
import os
import stat
import time
from collections import Counter
from contextlib import suppress
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import IO

from .. import Refused
from ..descriptors import open_file, parent_of
from .git import Repository, finish, git_mode
from .survey import CTIME, LARGEST_FILE, MODE, NO_STAMP, SIZE, Folder, Stamp, Survey, TooLarge, survey

MOST_BYTES = 2 * 10**9
CLOCK_GRAIN = 20 * 10**6
"""Nanoseconds. A file changed this lately could change again and keep its stamp, so it is read again next time."""
WORTH_SAVING = 200
_NOTHING = Survey({}, [], {})


class Shadow:
    """One process's snapshots of one workspace, chained under a ref of their own."""

    def __init__(self, repository: Repository, root: Path, job: str, known_as: Path | None = None) -> None:
        self.repository, self.root = repository, root
        self._ref = f"refs/jobs/{job}/{os.urandom(6).hex()}"
        # The stamps outlast the job, so that the next one in this folder reads only what has changed.
        self._cache = repository.path / f"stamps-{hashlib.sha256(bytes(known_as or root)).hexdigest()[:16]}"
        self._last, self._tree, self._commit = _NOTHING, "", ""
        self._unsaved = 0
        self._refusal: TooLarge | None = None
        with suppress(OSError, ValueError, EOFError):
            self._tree, files, folders = marshal.loads(self._cache.read_bytes())
            self._last = Survey({prefix: Folder(files[prefix], folders[prefix], set()) for prefix in files}, [], {})

    @property
    def left_out(self) -> list[str]:
        return self._last.left_out

    def take(self) -> str:
        """The commit that holds the workspace as it now is."""
        if self._refusal:
            raise self._refusal
        if not self.root.is_dir():
            raise Refused(f"The workspace {self.root} is gone.")
        self.repository.create()
        try:
            return self._take()
        except TooLarge as refusal:
            self._refusal = refusal
            raise
        except Refused:
            if not self._tree:
                raise
            self._last, self._tree, self._commit = _NOTHING, "", ""  # What they rested on may have been pruned.
            return self.take()

    def _take(self) -> str:
        fresh, last = time.time_ns() - CLOCK_GRAIN, self._last
        found = survey(self.repository, self.root, last)
        if self._commit and found == last:
            return self._commit
        changed = found.files_not_in(last)
        if sum(stamp[SIZE] for stamp in changed.values()) > MOST_BYTES:
            raise TooLarge(f"The workspace holds over {MOST_BYTES // 10**9} GB of new files that are not ignored.")
        with self.repository.talking("fast-import", "--quiet", "--force", "--done") as git:
            assert git.stdin
            with suppress(BrokenPipeError):
                self._write(git.stdin, found, changed)
            commit, _, _, tree = finish(git).decode().split()
        _doubt(found, changed, fresh)
        self._unsaved += len(changed) if self._tree else WORTH_SAVING
        self._last, self._tree, self._commit = found, tree, commit
        if self._unsaved >= WORTH_SAVING:
            self._save()
        return commit

    def _write(self, stream: IO[bytes], found: Survey, changed: dict[str, Stamp]) -> None:
        """For `git fast-import`: the changed files, and a commit of the last tree with them in place of the old."""
        changes = [b'M 040000 %b ""\n' % self._tree.encode()] if self._tree else []
        changes += [b"D %b\n" % _quoted(path) for path in self._last.files_not_in(found)]
        for mark, (path, stamp) in enumerate(changed.items(), 2):
            try:
                data = _read(self.root, path, stamp[MODE])
            except OSError:
                folder, name = found.holder(path)
                folder.drop(name)
                found.left_out.append(path)
                continue
            stream.write(b"blob\nmark :%d\ndata %d\n%b\n" % (mark, len(data), data))
            changes.append(b"M %b :%d %b\n" % (git_mode(stamp[MODE]).encode(), mark, _quoted(path)))
        about = _about(found)
        header = f"commit {self._ref}\nmark :1\ncommitter Perdure <perdure@localhost> {int(time.time())} +0000\n"
        header += f"data {len(about)}\n{about}\n" + (f"from {self._commit}\n" if self._commit else "")
        stream.write(b"".join([header.encode(), *changes, b'\nget-mark :1\nls :1 ""\ndone\n']))

    def _save(self) -> None:
        draft = self._cache.with_suffix(f".{os.urandom(4).hex()}")
        files = {prefix: folder.files for prefix, folder in self._last.folders.items()}
        folders = {prefix: folder.folders for prefix, folder in self._last.folders.items()}
        draft.write_bytes(marshal.dumps((self._tree, files, folders)))
        draft.replace(self._cache)
        self._unsaved = 0


def _about(found: Survey) -> str:
    """What git's tree cannot say: whole modes, empty folders, and what is missing on purpose."""
    listed = found.folders.items()
    folders = {prefix + name: mode for prefix, folder in listed for name, mode in folder.folders.items()}
    counts = Counter(map(itemgetter(MODE), chain.from_iterable(folder.files.values() for _, folder in listed)))
    counts.update(folders.values())
    usual = {git_mode(mode): mode for mode, _ in reversed(counts.most_common())}
    rare = counts.keys() - usual.values()
    unusual = {path: mode for path, mode in folders.items() if mode in rare}
    bare = sorted(path for path in folders if path in unusual or not found.folders[f"{path}/"].files)
    for prefix, folder in listed if rare else ():
        unusual |= {prefix + name: stamp[MODE] for name, stamp in folder.files.items() if stamp[MODE] in rare}
    return json.dumps({"usual": usual, "unusual": unusual, "bare": bare, "left_out": found.left_out})


def _doubt(found: Survey, changed: dict[str, Stamp], since: int) -> None:
    """Spoil the stamps that are too fresh to trust, so that they differ next time."""
    for path, (mode, size, ctime, inode) in changed.items():
        folder, name = found.holder(path)
        if ctime >= since and name in folder.files:
            folder.files[name] = (mode, size, 0, inode)
    for path in [path for path, stamp in found.rules.items() if stamp[CTIME] >= since]:
        found.rules[path] = NO_STAMP


def _read(root: Path, path: str, mode: int) -> bytes:
    with parent_of(root, path) as (folder, name):
        if stat.S_ISLNK(mode):
            return os.readlink(os.fsencode(name), dir_fd=folder)
        with open_file(folder, name) as file:
            size = os.fstat(file.fileno()).st_size
            return file.read(min(size, LARGEST_FILE)) or b""


def _quoted(path: str) -> bytes:
    return b'"%b"' % os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")

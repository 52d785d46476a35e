"""Taking a snapshot. Only files whose stamps differ from the last one's are read."""

import hashlib
import json
import marshal
import os
import stat
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import IO

from .. import Refused
from ..bounds import READ
from .git import Repository, finish, git_mode
from .survey import LARGEST_FILE, Stamp, Survey, TooLarge, beside, survey

MOST_BYTES = 2 * 10**9
CLOCK_GRAIN = 20 * 10**6
"""Nanoseconds. A file changed this lately could change again and keep its stamp, so it is read again next time."""
WORTH_SAVING = 200
_NOTHING = Survey({}, [], set(), [], {})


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
            self._tree, stamps = marshal.loads(self._cache.read_bytes())
            self._last = _NOTHING._replace(stamps=stamps)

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
        changed = [path for path, stamp in found.stamps.items() if stamp[3] and last.stamps.get(path) != stamp]
        if sum(found.stamps[path][1] for path in changed) > MOST_BYTES:
            raise TooLarge(f"The workspace holds over {MOST_BYTES // 10**9} GB of new files that are not ignored.")
        with self.repository.talking("fast-import", "--quiet", "--force", "--done") as git:
            assert git.stdin
            with suppress(BrokenPipeError):
                self._write(git.stdin, found, changed)
            commit, _, _, tree = finish(git).decode().split()
        found.stamps.update({path: _doubted(found.stamps[path]) for path in changed if _is_fresh(found, path, fresh)})
        self._unsaved += len(changed) if self._tree else WORTH_SAVING
        self._last, self._tree, self._commit = found, tree, commit
        if self._unsaved >= WORTH_SAVING:
            self._save()
        return commit

    def _write(self, stream: IO[bytes], found: Survey, changed: list[str]) -> None:
        changes = [b'M 040000 %b ""\n' % self._tree.encode()] if self._tree else []
        last, stamps = self._last.stamps, found.stamps
        gone = [path for path, stamp in last.items() if stamp[3] and not (path in stamps and stamps[path][3])]
        written = []
        for mark, path in enumerate(changed, 2):
            try:
                data = _read(self.root, path, stamps[path][0])
            except OSError:
                del stamps[path]
                found.left_out.append(path)
                gone.append(path)
                continue
            stream.write(b"blob\nmark :%d\ndata %d\n%b\n" % (mark, len(data), data))
            written.append(b"M %b :%d %b\n" % (git_mode(stamps[path][0]).encode(), mark, _quoted(path)))
        changes += [*(b"D %b\n" % _quoted(path) for path in gone), *written]
        about = _about(found)
        header = f"commit {self._ref}\nmark :1\ncommitter Perdure <perdure@localhost> {int(time.time())} +0000\n"
        header += f"data {len(about)}\n{about}\n" + (f"from {self._commit}\n" if self._commit else "")
        stream.write(b"".join([header.encode(), *changes, b'\nget-mark :1\nls :1 ""\ndone\n']))

    def _save(self) -> None:
        draft = self._cache.with_suffix(f".{os.urandom(4).hex()}")
        draft.write_bytes(marshal.dumps((self._tree, self._last.stamps)))
        draft.replace(self._cache)
        self._unsaved = 0


def _about(found: Survey) -> str:
    """What git's tree cannot say: whole modes, empty folders, and what is missing on purpose."""
    counts = Counter(stamp[0] for stamp in found.stamps.values())
    usual = {git_mode(mode): mode for mode, _ in reversed(counts.most_common())}
    rare = counts.keys() - usual.values()
    unusual = {path: stamp[0] for path, stamp in found.stamps.items() if stamp[0] in rare} if rare else {}
    bare = {*found.bare, *(path for path, mode in unusual.items() if stat.S_ISDIR(mode))}
    return json.dumps({"usual": usual, "unusual": unusual, "bare": sorted(bare), "left_out": found.left_out})


def _is_fresh(found: Survey, path: str, since: int) -> bool:
    return path in found.stamps and found.stamps[path][2] >= since


def _doubted(stamp: Stamp) -> Stamp:
    return stamp[0], stamp[1], 0, stamp[3]


def _read(root: Path, path: str, mode: int) -> bytes:
    with beside(root, path) as (folder, name):
        if stat.S_ISLNK(mode):
            return os.readlink(os.fsencode(name), dir_fd=folder)
        with os.fdopen(os.open(name, READ, dir_fd=folder), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            return file.read(min(size, LARGEST_FILE)) or b""


def _quoted(path: str) -> bytes:
    return b'"%b"' % os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")

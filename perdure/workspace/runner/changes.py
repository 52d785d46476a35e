"""Write and edit files: atomically, once under a claim, and keeping what the model cannot see of them."""

import hashlib
import os
import re
import stat
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from . import Refused
from .bounds import Missing, located
from .claims import Claim
from .descriptors import create_file, open_file, replacing, sync
from .layout import Layout

EDIT_LIMIT = 64 << 20

Rewrite = Callable[[bytes | None], tuple[bytes, str]]
"""From a file's bytes, if it exists, to its new bytes and a summary."""


class _Found(NamedTuple):
    data: bytes | None = None
    identity: str = "absent"
    mode: int | None = None


def written(path: str, content: str, old: bytes | None) -> tuple[bytes, str]:
    data = content.encode()
    if old and _ending(old) == b"\r\n":
        data = _with_ending(data, b"\r\n")
    if old and old.startswith(BOM_UTF8) and not data.startswith(BOM_UTF8):
        data = BOM_UTF8 + data
    return data, f"{'Created' if old is None else 'Replaced'} {path} ({len(data):,} bytes)."


def edited(path: str, old: str, new: str, replace_all: bool, data: bytes | None) -> tuple[bytes, str]:
    if data is None:
        raise Refused(f"{path} does not exist. Use `write` to create it.")
    if len(data) > EDIT_LIMIT:
        raise Refused(f"{path} is over {EDIT_LIMIT >> 20} MB, the most that `edit` takes. Use a command.")
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise Refused(f"{path} is UTF-16, and `edit` takes UTF-8. Convert it with iconv.")
    lines = _with_ending(old.encode(), b"\n").split(b"\n")
    pattern = re.compile(rb"(?:\r\n|(?<!\r)\n)".join(map(re.escape, lines)))
    first = pattern.search(data)
    if not first:
        raise Refused(f"`old` was not found in {path}. It must match exactly, white space included.")
    line = data.count(b"\n", 0, first.start()) + 1
    if not replace_all and (second := pattern.search(data, first.start() + 1)):
        other = data.count(b"\n", 0, second.start()) + 1
        raise Refused(
            f"`old` occurs more than once in {path}, first at lines {line} and {other}. "
            "Give more of the text around it, or set `replace_all`."
        )
    usual = _ending(data)
    forms = {ending: _with_ending(new.encode(), ending) for ending in (b"\n", b"\r\n")}
    if replace_all and len(data) + sum(1 for _ in pattern.finditer(data)) * (len(new) - len(old)) > EDIT_LIMIT:
        raise Refused(f"{path} would grow past {EDIT_LIMIT >> 20} MB, the most that `edit` takes.")
    data, count = pattern.subn(lambda match: forms[_ending(match[0]) if len(lines) > 1 else usual], data)
    return data, f"Edited {path} at line {line}" + (f" and {count - 1:,} more places." if count > 1 else ".")


def change(layout: Layout, call: str, path: str, rewrite: Rewrite) -> None:
    """Make the change unless its claim is settled. The outcome goes in the claim."""
    claim = Claim(layout.folder, call)
    record = claim.read()
    if record and record.get("settled"):
        return
    try:
        found = _find(layout, path)
        if record and found.identity != record["before"]:  # A runner died with this change in hand.
            landed = found.data is not None and hashlib.sha256(found.data).hexdigest() == record["sha256"]
            claim.settle(durably=True, unknown=not landed)
            return
        data, summary = rewrite(found.data)
        if record or claim.take(before=found.identity, sha256=hashlib.sha256(data).hexdigest(), summary=summary):
            _replace(layout, path, f".perdure-{call}", data, found.mode)
            claim.settle()
    except Refused as refusal:
        if not claim.take(settled=True, failure=str(refusal)):
            claim.settle(durably=True, failure=str(refusal))


def _find(layout: Layout, path: str) -> _Found:
    if path.endswith("/"):
        raise Refused(f"{path} names a folder, not a file.")
    try:
        with located(layout, path, writing=True) as (folder, name):
            status = os.stat(name, dir_fd=folder, follow_symlinks=False)
            if not stat.S_ISREG(status.st_mode):
                raise Refused(f"{path} is not a regular file.")
            with open_file(folder, name) as file:
                data = file.read(min(status.st_size, EDIT_LIMIT) + 1)
    except Missing:
        return _Found()
    return _Found(data, f"{status.st_ino} {status.st_mtime_ns} {status.st_size}", status.st_mode & 0o777)


def _replace(layout: Layout, path: str, draft: str, data: bytes, mode: int | None) -> None:
    with located(layout, path, writing=True, creating=True) as (folder, name):
        with suppress(FileNotFoundError):
            os.unlink(draft, dir_fd=folder)
        with replacing(folder, name, draft), create_file(folder, draft, 0o666) as file:
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        sync(".", folder)


def _ending(data: bytes) -> bytes:
    """The line ending that most lines have."""
    return b"\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else b"\n"


def _with_ending(data: bytes, ending: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\n", ending)

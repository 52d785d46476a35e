"""Entries as stored: exact text, each hashing its parent."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

ROOT = bytes(32)


class Link(NamedTuple):
    seq: int
    cycle: int
    kind: str
    body: str
    hash: bytes


def digest(parent: bytes, body: str) -> bytes:
    return hashlib.sha256(parent + body.encode()).digest()


def first_break(links: Iterable[Link], parent: bytes = ROOT) -> int | None:
    """The first entry that was altered or follows a gap, if there is one."""
    for link in links:
        if digest(parent, link.body) != link.hash:
            return link.seq
        parent = link.hash
    return None

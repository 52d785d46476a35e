"""Take parts of a file as text, masked before they are cut so that no cut splits a secret."""

import os
from collections.abc import Callable
from typing import BinaryIO

from perdure.text import clean

Mask = Callable[[str], str]

MARGIN = 16_384
"""Bytes read beyond each end of a part: the longest secret that a cut cannot split."""


def part(file: BinaryIO, start: int, size: int, mask: Mask) -> str:
    """The text of `size` bytes from `start`. A secret that crosses either end is masked whole."""
    lead = min(start, MARGIN)
    file.seek(start - lead)
    before, inside, after = (file.read(count).decode(errors="replace") for count in (lead, size, MARGIN))
    text = mask(before + inside + after)
    first = _shared(text, mask(before)) if before else 0
    last = _shared(text[::-1], mask(after)[::-1]) if after else 0
    return clean(text[first : len(text) - last])


def ends(file: BinaryIO, limit: int, mask: Mask, where: str = "") -> str:
    """A file's text, or if it has over `limit` bytes, its head and tail around a note that ends with `where`."""
    size = file.seek(0, os.SEEK_END)
    if size <= limit:
        return part(file, 0, size, mask)
    head, tail = limit // 3, limit - limit // 3
    note = f"[… {size - limit:,} bytes left out{where} …]"
    return f"{part(file, 0, head, mask)}\n{note}\n{part(file, size - tail, tail, mask)}"


def _shared(text: str, prefix: str) -> int:
    return len(prefix) if text.startswith(prefix) else len(os.path.commonprefix([text, prefix]))  # noqa: RUF071

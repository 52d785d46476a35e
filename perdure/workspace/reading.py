"""Show a text file or a folder to a model, in bounded memory whatever its size."""

import os
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from typing import BinaryIO

from perdure.errors import ToolError
from perdure.text import clean
from perdure.workspace.excerpt import Mask, part

PAGE = 45_000
"""Characters."""
_CHUNK = 1 << 20


def numbered(file: BinaryIO, path: str, size: int, offset: int, limit: int, mask: Mask) -> str:
    """Numbered lines from `offset`, and how to go on if there are more."""
    head = file.read(8192)
    if not head:
        return f"{path} is empty."
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return f"{path} is UTF-16 text of {size:,} bytes. Convert it with `iconv -f UTF-16 -t UTF-8`."
    if b"\x00" in head:
        return f"{path} is a binary file of {size:,} bytes. Inspect it with a command."
    start = _line_start(file, path, size, offset)
    window = min(size - start, 4 * PAGE + 8)  # More than a page, even of four-byte characters.
    text = part(file, start, window, mask).removeprefix("\ufeff").replace("\r\n", "\n")
    lines = text.removesuffix("\n").split("\n", limit)
    page = "\n".join([f"{number}\t{line}" for number, line in enumerate(lines[:limit], offset)])
    unread = start + window < size
    if len(page) <= PAGE and len(lines) <= limit and not unread:
        return page
    if len(page) > PAGE or (unread and len(lines) <= limit):
        whole, newline, _ = page[: PAGE + 1].rpartition("\n")
        if not newline:
            return (
                f"{page[:PAGE]}\n[Line {offset} is cut here. See the rest with a command such as `cut -c`, "
                f"or go on with offset={offset + 1}.]"
            )
        page = whole
    following = offset + page.count("\n") + 1
    return f"{page}\n[More follows: go on with offset={following}. The file has {size:,} bytes.]"


def _line_start(file: BinaryIO, path: str, size: int, line: int) -> int:
    file.seek(0)
    position, ahead, chunk = 0, line - 1, b""
    while ahead and position < size and (chunk := file.read(min(_CHUNK, size - position))):
        passed = min(ahead, chunk.count(b"\n"))
        ahead -= passed
        position += len(chunk) - (0 if ahead else len(chunk.split(b"\n", passed)[-1]))
    if line > 1 and (ahead or position >= size):
        total = line - ahead - chunk.endswith(b"\n")
        raise ToolError(f"{path} has {total:,} lines, so offset {line} is past its end.")
    return position


def listing(folder: int, path: str, offset: int, limit: int, mask: Mask) -> str:
    with os.scandir(folder) as entries:
        names = sorted(entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in entries)
    page = mask("\n".join(name.replace("\n", "\\n") for name in names[offset - 1 : offset - 1 + limit]))
    if len(page) > PAGE:
        page = page[:PAGE].rpartition("\n")[0]
    following = offset + page.count("\n") + 1
    more = f"\n[More follows: go on with offset={following}.]" if following <= len(names) else ""
    return clean(f"{path} is a folder of {len(names):,} entries.\n{page}{more}".rstrip("\n"))

"""The tools that read and change files."""

import asyncio
import os
import stat
from typing import Annotated, Any

from pydantic import Field

from perdure.schema.checks import FileExistsCheck
from perdure.tools.base import Context, Result, tool
from perdure.workspace.images import SIGNATURE, picture
from perdure.workspace.reading import listing, numbered

_IN_PLACE_BYTES = 256 << 10
"""A text file up to this size is read in less time than handing it to a thread would take."""

FilePath = Annotated[str, Field(pattern=r"\S", max_length=4096)]
Content = Annotated[str, Field(max_length=10_000_000)]


@tool("reads")
async def read(
    context: Context,
    path: FilePath,
    offset: Annotated[int, Field(ge=0, description="The first line, from 1.")] = 1,
    limit: Annotated[int, Field(ge=1, description="The most lines.")] = 2000,
) -> Result:
    """Read a text file as numbered lines, look at an image, or list a folder. Paths are relative to the workspace."""
    offset, limit = max(offset, 1), min(limit, 100_000)
    descriptor = context.workspace.descriptor(path)
    status = os.fstat(descriptor)
    folder = stat.S_ISDIR(status.st_mode)
    image = not folder and SIGNATURE.match(os.pread(descriptor, 12, 0))

    def show() -> Result:
        try:
            if folder:
                return Result(listing(descriptor, path, offset, limit, context.mask))
            with os.fdopen(descriptor, "rb", closefd=False) as file:
                if image:
                    about, media_type, data = picture(file, path, status.st_size)
                    return Result(about, images=((media_type, data),))
                return Result(numbered(file, path, status.st_size, offset, limit, context.mask))
        finally:
            os.close(descriptor)

    if folder or image or status.st_size > _IN_PLACE_BYTES:
        return await asyncio.shield(asyncio.to_thread(show))  # Shielded, so that the descriptor is always closed.
    return show()


@tool("claimed")
async def write(context: Context, path: FilePath, content: Content) -> Result:
    """Create a file, with its folders, or replace all of one. An existing file keeps its mode and line endings."""
    return await _change(context, "write", path, content=content)


@tool("claimed")
async def edit(
    context: Context,
    path: FilePath,
    old: Annotated[str, Field(min_length=1, max_length=1_000_000)],
    new: Content,
    replace_all: bool = False,
) -> Result:
    """Replace `old` with `new` in a file. `old` must match exactly, without the line numbers that `read` adds, and
    only once unless `replace_all` is set."""
    return await _change(context, "edit", path, old=old, new=new, replace_all=replace_all)


async def _change(context: Context, verb: str, path: str, **arguments: Any) -> Result:
    record = await context.workspace.act(context.key, verb, path=path, **arguments)
    if record.get("unknown") or not record.get("settled"):
        text = f"The sandbox stopped during this {verb}, and whether it took effect is unknown. Read {path} to see."
        return Result(text, ok=False, unknown=True)
    return Result(record["summary"], promise=FileExistsCheck(path=path, sha256=record["sha256"]))

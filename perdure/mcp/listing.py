"""A server's tools as a job's catalogue holds them, and what the operator has declared of each."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from perdure.journal.catalog import Listing
from perdure.journal.momentum import fingerprint
from perdure.models.arguments import checked_arguments
from perdure.models.conversation import ToolSpec
from perdure.schema.mcp import McpRepeat, McpServer, McpTool, prefix_of
from perdure.text import clean, shorten

if TYPE_CHECKING:
    from mcp_types import Tool

MOST_TOOLS = 2000
MOST_CHARACTERS = 4_000_000
LONGEST_NAME = 64
LONGEST_DESCRIPTION = 4000
LONGEST_SCHEMA = 50_000


class Lost(Exception):
    """A request may have reached the server, and no usable answer came."""


def listed(server: str, tools: Sequence["Tool"]) -> tuple[list[Listing], list[str]]:
    """Those that can be used, and why each of the others cannot."""
    unique = {clean(tool.name): tool for tool in tools}
    names, room = exposed(server, list(unique)), MOST_CHARACTERS
    listings: list[Listing] = []
    skipped: list[str] = []
    for name, tool in unique.items():
        try:
            schema = checked_arguments(tool.input_schema)
        except ValueError:
            schema = None
        if schema is None or (size := len(str(schema))) > LONGEST_SCHEMA:
            skipped.append(f"the schema of {shorten(name, 80)} is too large or too deep, so it is left out")
            continue
        description = clean(tool.description or tool.title or "")[:LONGEST_DESCRIPTION]
        room -= size + len(description) + len(name)
        if room < 0 or len(listings) == MOST_TOOLS:
            skipped.append(f"only its first {len(listings):,} tools are used")
            break
        hints = tool.annotations
        hint = hints and ("reads" if hints.read_only_hint else "idempotent" if hints.idempotent_hint else None)
        spec = ToolSpec(name=names[name], description=description, input_schema=schema)
        listings.append(Listing(spec=spec, ref=name, hint=hint))
    return listings, skipped


def exposed(server: str, names: Sequence[str]) -> dict[str, str]:
    """For each, a distinct name that every provider takes. One that is already such a name keeps it."""
    prefix = prefix_of(server)
    plain = {name: prefix + re.sub(r"[^A-Za-z0-9_-]", "_", name) for name in names}
    taken: set[str] = set()
    for name in sorted(names, key=lambda name: (plain[name] != prefix + name, name)):
        while len(plain[name]) > LONGEST_NAME or plain[name] in taken:
            plain[name] = f"{plain[name][: LONGEST_NAME - 7]}_{fingerprint(name, plain[name])[:6]}"
        taken.add(plain[name])
    return plain


def goes_by(listing: Listing) -> tuple[str, ...]:
    return listing.ref, listing.spec.name, listing.spec.name.partition("__")[2]


def declared(server: McpServer, listing: Listing) -> McpTool:
    """The entry under the tool's own name, or else under the first glob that matches."""
    names = goes_by(listing)
    globs = [glob for glob in server.tools if any(fnmatchcase(name, glob) for name in names)]
    return next((server.tools[key] for key in (*names, *globs) if key in server.tools), McpTool())


def repeat_of(server: McpServer, listing: Listing) -> McpRepeat:
    hinted = listing.hint if server.trust_hints else None
    return declared(server, listing).repeat or hinted or "unsafe"

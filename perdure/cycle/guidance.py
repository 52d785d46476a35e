"""The instructions that a project keeps for agents in its own folder."""

import codecs
from contextlib import suppress

from perdure.errors import ToolError
from perdure.run import Run
from perdure.text import head_and_tail

NAMES = ("AGENTS.md", "agents.md", "Agents.md", "AGENTS.MD", "CLAUDE.md", "claude.md", "Claude.md", "CLAUDE.MD")
LONGEST = 20_000
"""Characters of each file, if a twentieth of the window is more."""


def guidance(run: Run, window: int) -> dict[str, str]:
    """By file. One that only repeats another is left out."""
    found: dict[str, str] = {}
    for name in NAMES:
        if (run.lease.workspace / name).exists():
            with suppress(ToolError, OSError), run.workspace.open(name) as file:
                data = file.read(50 * LONGEST)
                if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    data = b"[Not read: it is UTF-16. Tell the operator to save it as UTF-8.]"
                text = run.runtime.vault.mask(data.decode("utf-8-sig", "replace").replace("\r\n", "\n").strip())
                found.setdefault(head_and_tail(text, min(LONGEST, window // 5)), name)
    return {name: text for text, name in found.items() if text}

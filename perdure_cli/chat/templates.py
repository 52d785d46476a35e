"""Prompt templates: Markdown files that become slash commands, with arguments."""

import re
import shlex
from pathlib import Path

from perdure.documents import read_text
from perdure.errors import Invalid

LARGEST = 1_000_000
_SLOT = re.compile(r"\$(ARGUMENTS\b|@|[1-9](?!\d))")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n.*?\n---[ \t]*\n", re.DOTALL)


def find(home: Path, workspace: Path) -> dict[str, Path]:
    """By name. The home's go before a workspace's, which may be a stranger's and so may not lead out of it."""
    theirs = [file for file in _files(workspace / ".perdure/prompts") if file.resolve().is_relative_to(workspace)]
    return {file.stem.lower(): file for file in (*theirs, *_files(home / "prompts"))}


def _files(folder: Path) -> list[Path]:
    named = (file for file in folder.glob("*") if re.fullmatch(r"[\w-]+\.md", file.name, re.IGNORECASE))
    return sorted(file for file in named if file.is_file())


def expand(file: Path, arguments: str) -> str:
    """`$1` to `$9` are words, quoted as in a shell, and `$ARGUMENTS` is all. With no such slot, they follow."""
    text = _FRONT_MATTER.sub("", read_text(file, LARGEST)).strip()
    if "\0" in text:
        raise Invalid(f"{file} is not UTF-8: it holds NUL, as UTF-16 does")
    if not text:
        raise Invalid(f"{file} holds no prompt")
    numbers = [int(slot) for slot in _SLOT.findall(text) if slot.isdigit()]
    try:
        words = shlex.split(arguments) if numbers else []
    except ValueError:
        raise Invalid("a quotation mark is not closed") from None
    if len(words) < max(numbers, default=0):
        raise Invalid(f"/{file.stem.lower()} takes {max(numbers)} arguments")
    if not _SLOT.search(text):
        return f"{text}\n\n{arguments}".strip()
    return _SLOT.sub(lambda slot: words[int(slot[1]) - 1] if slot[1].isdigit() else arguments, text)

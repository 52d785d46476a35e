"""A bundle as plain files that a person can review and edit, and back."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from perdure.documents import read_document, read_text
from perdure.errors import Invalid
from perdure.learning.skill_files import as_markdown, found_in
from perdure.schema.base import validated
from perdure.schema.learning import Bundle

MANIFEST = "agent.json"
MEMORIES = "memories.jsonl"
SHELVES = {"active": "skills", "pending": "skills-pending", "disabled": "skills-disabled"}
PARTS = (MANIFEST, "persona.md", "heuristics.json", MEMORIES, "tools", *SHELVES.values())
"""All that an export writes. Whatever else is in the folder is left alone."""


def files_of(bundle: Bundle) -> dict[str, str]:
    manifest = bundle.model_dump(mode="json", include={"format", "name", "agent", "lore"})
    files = _apart(manifest["agent"], "persona", "persona.md") | {MANIFEST: _json(manifest)}
    for tool in bundle.tools:
        fields = tool.model_dump(mode="json", exclude={"name"})
        files |= _apart(fields, "source", f"tools/{tool.name}/tool.py")
        files[f"tools/{tool.name}/tool.json"] = _json(fields)
    files |= {f"{SHELVES[skill.status]}/{skill.name}/SKILL.md": as_markdown(skill) for skill in bundle.skills}
    if bundle.heuristics:
        files["heuristics.json"] = _json(bundle.model_dump(mode="json", include={"heuristics"}))
    return files


def read_bundle(folder: Path) -> Bundle:
    if not (folder / MANIFEST).is_file():
        raise Invalid(f"{folder} has no {MANIFEST}; `perdure agent export` writes such a folder")
    refuse_links(folder)
    fields = read_document(folder / MANIFEST)
    if isinstance(fields.get("agent"), dict):
        fields["agent"] |= _joined("persona", folder / "persona.md")
    fields["tools"] = [
        read_document(tool / "tool.json") | _joined("source", tool / "tool.py") | {"name": tool.name}
        for tool in sorted(folder.glob("tools/*"))
        if tool.is_dir()
    ]
    fields["skills"] = sorted(_skills(folder), key=lambda skill: (skill["name"], skill["status"]))
    if (folder / "heuristics.json").exists():
        fields["heuristics"] = read_document(folder / "heuristics.json").get("heuristics")
    try:
        return validated(Bundle, fields)
    except Invalid as error:
        raise Invalid(f"{folder}: {error}") from None


def refuse_links(folder: Path) -> None:
    """The folder may be a stranger's, and a link in it could name any of the user's files."""
    for part in (folder / name for name in PARTS):
        for path in (part,) if part.is_symlink() else part.rglob("*") if part.is_dir() else ():
            if path.is_symlink():
                raise Invalid(f"{path} is a link; put the file itself there")


def _skills(folder: Path) -> Iterator[dict[str, Any]]:
    for status, shelf in SHELVES.items():
        for file, skill, fault in found_in(folder / shelf):
            if not skill:
                raise Invalid(fault)
            if other := next((path for path in file.parent.glob("[!.]*") if path != file), None):
                raise Invalid(
                    f"{other} would be lost: an agent's own skill is one file. Put this one in the home's skills/"
                )
            yield dict(skill) | {"status": status}


def _apart(fields: dict[str, Any], field: str, file: str) -> dict[str, str]:
    """Move a text to a file of its own, unless reading that file would not give the same text back."""
    text = fields[field]
    return {file: fields.pop(field)} if text and "\r" not in text and not text.startswith("\ufeff") else {}


def _joined(field: str, file: Path) -> dict[str, str]:
    return {field: read_text(file)} if file.exists() else {}


def _json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"

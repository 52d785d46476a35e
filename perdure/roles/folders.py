"""Finding roles, and reading one from its folder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from perdure.documents import PARSERS, read_document, read_text
from perdure.errors import Invalid, NotFound
from perdure.schema.agents import AgentSpec
from perdure.schema.base import explain
from perdure.schema.memory import Kind, Semantic
from perdure.schema.roles import Role

SHIPPED = Path(__file__).with_name("shipped")
NOT_DIALS = ("role", "persona", "secrets", "mcp_servers", "delegates", "inherited")

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,63}")
_STARTS_A_BLOCK = re.compile(r"\n\s*\n|\n(?=[-*+] |#+ )")


def available(home: Path) -> dict[str, Path]:
    """By name. One under the home hides a shipped one of the same name."""
    found = (folder for root in (SHIPPED, home / "roles") for folder in root.glob("*") if folder.is_dir())
    return {folder.name.lower(): folder for folder in found if _NAME.fullmatch(folder.name.lower())}


def folders_of(agent: AgentSpec, home: Path) -> list[Path]:
    """The folders of an agent's roles, in order, leaving out any that this home lacks."""
    known = available(home) if agent.roles else {}
    return [known[name] for name in agent.roles if name in known]


def load(name: str, home: Path) -> Role:
    known = available(home)
    if (folder := known.get(name.lower())) is None:
        raise NotFound(f"there is no role {name}; there are {', '.join(sorted(known))}. Add yours in {home / 'roles'}")
    files = {file.name.lower(): file for file in folder.iterdir()}
    if "persona.md" not in files:
        raise Invalid(f"{folder} has no persona.md")
    settings = next((files[f"role{suffix}"] for suffix in PARSERS if f"role{suffix}" in files), None)
    dials = read_document(settings) if settings else {}
    if misplaced := [field for field in NOT_DIALS if field in dials]:
        raise Invalid(f"{settings}: a role cannot set {misplaced[0]}")
    try:
        description = dials.pop("description", "")
        return Role.model_validate(
            {
                "name": name.lower(),
                "description": description,
                "folder": str(folder),
                "persona": read_text(files["persona.md"]).strip(),
                "knowledge": list(_knowledge(read_text(files["knowledge.md"]))) if "knowledge.md" in files else [],
                "dials": AgentSpec.model_validate(dials).model_dump(mode="json", include=set(dials)),
            }
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise Invalid(f"{folder}: {': '.join(explain(fault['loc'], fault))}") from None


def _knowledge(text: str) -> Iterator[dict[str, str]]:
    """A memory for each paragraph or list item. A heading such as "Procedures" gives the kind of those below it."""
    kind: Kind = "fact"
    for block in map(str.strip, _STARTS_A_BLOCK.split(text)):
        if heading := re.match(r"#+ +(.*)\n?", block):
            named = heading[1].strip().lower().removesuffix("s")
            kind, block = next((one for one in get_args(Semantic) if one == named), "fact"), block[heading.end() :]
        if words := re.sub(r"^[-*+] ", "", block).split():
            yield {"text": " ".join(words), "kind": kind}

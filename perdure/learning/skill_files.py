"""The Agent Skills format: a folder whose SKILL.md has a name and a description above its instructions."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import yaml

from perdure.errors import Invalid, ToolError
from perdure.roles import folders_of
from perdure.schema.agents import AgentSpec
from perdure.schema.base import validated
from perdure.schema.learning import LONGEST_SKILL, MOST_SKILLS, SkillText
from perdure.text import shorten

IN_WORKSPACE = (".agents/skills", ".claude/skills", ".perdure/skills")

Opener = Callable[[Path], BinaryIO]

_PARTS = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)


class Found(NamedTuple):
    file: Path
    skill: SkillText | None
    fault: str = ""


def plainly(file: Path) -> BinaryIO:
    return file.open("rb")


def shelves_of(agent: AgentSpec, home: Path) -> list[tuple[Literal["role", "home"], Path]]:
    """The operator's folders of skills. Where two hold one name, the first has it."""
    return [*(("role", role / "skills") for role in reversed(folders_of(agent, home))), ("home", home / "skills")]


def found_in(shelf: Path, opener: Opener = plainly) -> Iterator[Found]:
    for file in sorted(shelf.glob("*/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]"))[:MOST_SKILLS]:
        try:
            yield Found(file, read_skill(file, opener))
        except Invalid as error:
            yield Found(file, None, str(error))


def text_of(file: Path, opener: Opener = plainly) -> str:
    try:
        with opener(file) as stream:
            data = stream.read(5 * LONGEST_SKILL + 1)
        if len(data) > 5 * LONGEST_SKILL:
            raise Invalid(f"{file} is larger than {5 * LONGEST_SKILL:,} bytes")
        return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
    except (OSError, ToolError) as error:
        raise Invalid(f"{file} cannot be read: {getattr(error, 'strerror', error)}") from None
    except UnicodeDecodeError:
        raise Invalid(f"{file} is not UTF-8; save it in that encoding") from None


def read_skill(file: Path, opener: Opener = plainly) -> SkillText:
    """Fields other than the name and the description are ignored: a skill grants nothing."""
    if not (parts := _PARTS.fullmatch(text_of(file, opener))):
        raise Invalid(f"{file} must begin with its name and description, between two lines of ---")
    try:
        head = yaml.load(parts[1], yaml.BaseLoader)  # All values stay text, so a skill can be named 404 or no.
    except (yaml.YAMLError, RecursionError) as error:
        cause = shorten(str(error), 200)
        raise Invalid(f"{file} does not begin with valid YAML; quote any value that holds a colon. {cause}") from None
    fields = {str(key).lower(): value for key, value in head.items()} if isinstance(head, dict) else {}
    name, description = fields.get("name") or file.parent.name, fields.get("description", "")
    if not (isinstance(name, str) and isinstance(description, str)):
        raise Invalid(f"{file}: its name and description must be plain text; put them in quotes")
    name = re.sub(r"[\s_]+", "-", name.strip().lower())
    try:
        return validated(SkillText, {"name": name, "description": description, "instructions": parts[2]})
    except Invalid as error:
        raise Invalid(f"{file}: {error}") from None


def as_markdown(skill: SkillText) -> str:
    head = {"name": skill.name, "description": skill.description}
    return f"---\n{yaml.safe_dump(head, sort_keys=False, allow_unicode=True, width=10**6)}---\n\n{skill.instructions}\n"

"""Matching a call against an agent's rules, so that neither a second command nor an odd path slips past one."""

import os
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any, Literal

from pydantic_core import to_json

from perdure.schema.agents import Rule
from perdure.workspace.runner.layout import Area

_SHELL_OPERATORS = re.compile(r"[;&|<>`()\n{}]|\$\(")
_PREAMBLE = re.compile(
    r"^(?:(?:\w+=\S*|-\S*|\d\S*|!|if|elif|then|else|while|until|do|eval"
    r"|(?:\S*/)?(?:time|timeout|env|exec|command|nohup|nice|sudo|xargs|bash|sh)) )*"
)


def names(globs: Iterable[str], tool: str) -> bool:
    return any(fnmatchcase(tool.lower(), glob.lower()) for glob in globs)


def decide(
    rules: Iterable[Rule], tool: str, arguments: Mapping[str, Any], workspace: Area
) -> Literal["allow", "ask", "deny"] | None:
    """The action of the first rule that matches."""
    for rule in rules:
        if names([rule.tool], tool) and all(
            name in arguments and _matches(name, _text(arguments[name]), glob, workspace, rule.action == "allow")
            for name, glob in rule.arguments.items()
        ):
            return rule.action
    return None


def _text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value).decode()


def _matches(name: str, value: str, glob: str, workspace: Area, allowing: bool) -> bool:
    """In doubt, a rule that allows does not match, and one that asks or denies does."""
    forms = [value]
    if name == "path":
        real = os.path.realpath(workspace.host / workspace.on_host(value))
        relative = os.path.relpath(real, workspace.host)
        resolved = [real if relative.startswith("..") else os.path.normpath(f"{workspace.inside}/{relative}"), relative]
        forms = resolved if allowing else [value, *resolved]
    elif name == "command" and allowing:
        if _SHELL_OPERATORS.findall(value) != _SHELL_OPERATORS.findall(glob) and glob != "*":
            return False
    elif name == "command":
        plain = re.sub(r"""["'\\]""", "", value)
        parts = [" ".join(part.split()) for part in _SHELL_OPERATORS.split(plain)]
        bare = [_PREAMBLE.sub("", part) for part in parts]
        forms += [*parts, *bare, *(re.sub(r"^\S*/", "", part) for part in bare)]
    return any(fnmatchcase(form, glob) for form in forms)

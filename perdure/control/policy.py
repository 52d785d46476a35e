"""Matching a call against an agent's rules, so that neither a second command nor an odd path slips past one."""

import os
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from perdure.schema.agents import Rule

_SHELL_OPERATORS = re.compile(r"[;&|<>`()\n{}]|\$\(")
_PREAMBLE = re.compile(r"^(?:(?:\w+=\S*|then|do|else|time|env|exec|command|nohup|sudo|!)\s+)*")


def names(globs: Iterable[str], tool: str) -> bool:
    return any(fnmatchcase(tool.lower(), glob.lower()) for glob in globs)


def decide(
    rules: Iterable[Rule], tool: str, arguments: Mapping[str, Any], workspace: Path
) -> Literal["allow", "ask", "deny"] | None:
    """The action of the first rule that matches."""
    for rule in rules:
        if names([rule.tool], tool) and all(
            name in arguments and _matches(name, str(arguments[name]), glob, workspace, rule.action == "allow")
            for name, glob in rule.arguments.items()
        ):
            return rule.action
    return None


def _matches(name: str, value: str, glob: str, workspace: Path, allowing: bool) -> bool:
    """In doubt, a rule that allows does not match, and one that asks or denies does."""
    forms = [value]
    if name == "path":
        real = os.path.realpath(workspace / value)
        resolved = [real, os.path.relpath(real, workspace)]
        forms = resolved if allowing else [value, *resolved]
    elif name == "command" and allowing:
        if _SHELL_OPERATORS.findall(value) != _SHELL_OPERATORS.findall(glob) and glob != "*":
            return False
    elif name == "command":
        plain = re.sub(r"""["'\\]""", "", value)
        forms += [_PREAMBLE.sub("", " ".join(part.split())) for part in _SHELL_OPERATORS.split(plain)]
    return any(fnmatchcase(form, glob) for form in forms)

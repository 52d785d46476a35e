"""Putting a call's arguments into the operator's check, where they stay text."""

import json
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError

from perdure.prompts import prompt
from perdure.schema.checks import Check

PLACEHOLDER = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")

_CHECK: TypeAdapter[Check] = TypeAdapter(Check)
_ESCAPES: dict[str, Callable[[str], str]] = {
    "regex": re.escape,
    "url": lambda text: quote(text, safe=""),
    "rubric": lambda text: prompt("promise_argument", text=text),
}


def filled(template: Check, arguments: Mapping[str, Any]) -> Check | None:
    """None if the call lacks an argument that the check needs, or gives one that makes it no check."""

    def text(name: str) -> str:
        return arguments[name] if isinstance(arguments[name], str) else json.dumps(arguments[name])

    def fill(value: Any, field: str) -> Any:
        if isinstance(value, dict):
            return {key: fill(inner, field) for key, inner in value.items()}
        if isinstance(value, list):
            return [fill(inner, field) for inner in value]
        if not isinstance(value, str):
            return value
        if field == "command":
            # By variables, since a quoted value would come alive inside the operator's own quotes.
            names = list(dict.fromkeys(PLACEHOLDER.findall(value)))
            given = "".join(f"argument_{at}={shlex.quote(text(name))}; " for at, name in enumerate(names))
            return given + PLACEHOLDER.sub(lambda found: f'"${{argument_{names.index(found[1])}}}"', value)
        if field in ("json", "schema") and (whole := PLACEHOLDER.fullmatch(value)):
            return arguments[whole[1]]
        return PLACEHOLDER.sub(lambda found: _ESCAPES.get(field, str)(text(found[1])), value)

    try:
        fields = template.model_dump(by_alias=True)
        return _CHECK.validate_python({field: fill(value, field) for field, value in fields.items()})
    except (KeyError, ValidationError):
        return None

"""Which of a job's further tools go into an epoch's prefix. The rest are named there, and found by search."""

from typing import Any

from perdure.models.conversation import ToolSpec
from perdure.prompts import prompt
from perdure.run import Run
from perdure.tools.shelves import listings

MOST_LISTED = 24
WINDOW_SHARE = 0.05
LONGEST_LIST = 24_000
"""Characters, if the share of the window is more."""

# A provider refuses the whole request over one schema that it dislikes, so only the plainest are sent.
_VALUES = {"type", "description", "required", "enum", "const", "default", "format", "minimum", "maximum"}
_VALUES |= {"minLength", "maxLength", "minItems", "maxItems"}
_NOISE = {"$schema", "title", "examples"}


def offered(run: Run, built_in: list[ToolSpec], window: int) -> list[ToolSpec]:
    if not run.facts.shelves:
        return built_in
    taken = {spec.name for spec in built_in}
    further = [listing.spec for listing in listings(run) if listing.spec.name not in taken]
    listed = [plain for spec in further if (plain := _plain(spec))] if len(further) <= MOST_LISTED else []
    if len(str(listed)) > min(LONGEST_LIST, 4 * WINDOW_SHARE * window):
        listed = []
    unlisted = {spec.name for spec in further} - {spec.name for spec in listed}
    index = prompt("tool_index", shelves=run.facts.shelves, unlisted=unlisted)
    return [
        spec.model_copy(update={"description": f"{spec.description}\n{index}"})
        if index and spec.name == "find_tools"
        else spec
        for spec in (*built_in, *listed)
    ]


def _plain(spec: ToolSpec) -> ToolSpec | None:
    from jsonschema import Draft202012Validator

    try:
        schema = _stripped(spec.input_schema)
    except (ValueError, TypeError, AttributeError):
        return None
    sound = Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema)
    if not (sound and schema.get("type") == "object" and "anyOf" not in schema):
        return None
    return spec.model_copy(update={"input_schema": schema})


def _stripped(schema: Any) -> Any:
    if isinstance(schema, bool):
        return schema
    kept: dict[str, Any] = {}
    for keyword, value in schema.items():
        if keyword in _VALUES:
            kept[keyword] = value
        elif keyword in ("items", "additionalProperties"):
            kept[keyword] = _stripped(value)
        elif keyword == "anyOf":
            kept[keyword] = [_stripped(choice) for choice in value]
        elif keyword == "properties" and all(name.isascii() and name.isidentifier() for name in value):
            kept[keyword] = {name: _stripped(inner) for name, inner in value.items()}
        elif keyword not in _NOISE:
            raise ValueError(keyword)
    return kept

"""The kinds of check, and what running them finds."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, field_validator, model_validator

from perdure.schema.base import Clean, JsonObject, Line, Name, Record, Spec, Text

SCHEMA_CHARACTERS = 200_000

Pointer = Annotated[str, StringConstraints(max_length=1024, pattern=r"^(/([^~\x00]|~[01])*)?$")]


def _is_http(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", url):
        raise ValueError("give an http or https URL, such as http://localhost:8000/health")
    return url


Url = Annotated[Line, AfterValidator(_is_http)]


class _Check(Spec):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    hidden: bool = False
    """The model is never shown this check or its output."""


class CommandCheck(_Check):
    """The command exits with 0."""

    kind: Literal["command"] = "command"
    command: Text
    timeout: float = Field(default=1800, gt=0, le=86_400)


class FileExistsCheck(_Check):
    """The path is a file."""

    kind: Literal["file_exists"] = "file_exists"
    path: Line
    min_bytes: int = Field(default=0, ge=0)
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")


class FileContainsCheck(_Check):
    """The file holds the text, or a match for the regular expression."""

    kind: Literal["file_contains"] = "file_contains"
    path: Line
    text: Text | None = None
    regex: Line | None = None
    """`^` and `$` match at each line."""

    @field_validator("regex")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _seeks_one_thing(self) -> Self:
        if (self.text is None) == (self.regex is None):
            raise ValueError("give exactly one of text and regex")
        return self


class HttpCheck(_Check):
    """A GET, made from the job's network, answers with the status."""

    kind: Literal["http"] = "http"
    url: Url
    status: int = Field(default=200, ge=100, le=599)
    json_at: Annotated[dict[Pointer, Any], Clean] = Field(default={}, alias="json", max_length=100)
    """Values that the body must hold, by JSON Pointer: `{"/status": "ok"}`."""


class OutputCheck(_Check):
    """The job's result is JSON that matches the schema."""

    kind: Literal["output"] = "output"
    json_schema: JsonObject = Field(alias="schema")

    @field_validator("json_schema")
    @classmethod
    def _stands_alone(cls, schema: dict[str, Any]) -> dict[str, Any]:
        # Imported late: the CLI and the workflows load this module, and seldom need it.
        from jsonschema import Draft202012Validator, SchemaError
        from jsonschema.validators import validator_for
        from referencing import Registry
        from referencing.exceptions import Unresolvable
        from referencing.jsonschema import DRAFT202012

        if len(json.dumps(schema)) > SCHEMA_CHARACTERS:
            raise ValueError(f"the schema is longer than {SCHEMA_CHARACTERS:,} characters")
        if not isinstance(schema.get("$schema", ""), str):
            raise ValueError("not a JSON Schema: $schema must be a URI")
        try:
            validator_for(schema, Draft202012Validator).check_schema(schema)
            resolver = Registry[Any]().resolver_with_root(DRAFT202012.create_resource(schema))
            for reference in _references(schema):
                resolver.lookup(reference)
        except SchemaError as error:
            raise ValueError(f"not a JSON Schema: at {error.json_path}, {error.message[:200]}") from None
        except Unresolvable:
            raise ValueError(f"$ref {reference!r} points at nothing inside the schema, and none is fetched") from None
        except RecursionError:
            raise ValueError("the schema is nested too deeply") from None
        return schema


def _references(schema: Any) -> Iterator[str]:
    for key, value in schema.items() if isinstance(schema, dict) else enumerate(schema):
        if key in ("$ref", "$dynamicRef") and isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            yield from _references(value)


class JudgeCheck(_Check):
    """A model finds that the rubric is met."""

    kind: Literal["judge"] = "judge"
    rubric: Text
    model: Line | None = None


class HumanCheck(_Check):
    """A person signs off."""

    kind: Literal["human"] = "human"
    prompt: Text = "Is the work done?"


class ExtensionCheck(_Check):
    """An extension's check of that name passes."""

    kind: Literal["extension"] = "extension"
    name: Name
    arguments: JsonObject = {}


class WorldCheck(_Check):
    """The job's world holds these facts."""

    kind: Literal["world"] = "world"
    facts: list[Line] = Field(min_length=1, max_length=100)


Check = Annotated[
    CommandCheck
    | FileExistsCheck
    | FileContainsCheck
    | HttpCheck
    | OutputCheck
    | JudgeCheck
    | HumanCheck
    | ExtensionCheck
    | WorldCheck,
    Field(discriminator="kind"),
]


class Finding(Record):
    """What one run of one check found."""

    passed: bool
    output: str = ""
    judgement: bool = False
    """A model's or a person's opinion, not a measurement."""


Allowance = Literal["editable", "approved", "set_aside", "extended"]


class Change(Record):
    """A difference in what judges the job, against the job's start."""

    path: str
    change: Literal["added", "modified", "removed"]
    digest: str
    """Names this exact change, so that an approval covers no other."""
    diff: str = ""
    allowed: Allowance | None = None
    """Why it does not stand in the way of `verified`; absent if it does."""

"""Whether the JSON in a model's words matches a schema."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import regex
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.validators import extend, validator_for
from referencing import Registry

from perdure.models.json_replies import output_of
from perdure.text import shorten

REGEX_SECONDS = 2


def mismatches(result: str, schema: dict[str, Any]) -> list[str]:
    """The first few ways in which the result departs from the schema."""
    kind = extend(validator_for(schema, Draft202012Validator), {"pattern": _pattern})  # type: ignore[no-untyped-call]
    validator = kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
    errors = islice(validator.iter_errors(output_of(result)), 10)
    return [f"at {error.json_path}: {shorten(error.message, 100_000)}" for error in errors]


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    """The `pattern` keyword, with a time limit."""
    if isinstance(value, str) and not regex.search(pattern, value, timeout=REGEX_SECONDS, concurrent=True):
        yield ValidationError(f"{value!r} does not match {pattern!r}")

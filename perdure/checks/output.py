"""The JSON in a model's words, and whether it matches a schema."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import regex
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.validators import extend, validator_for
from referencing import Registry

from perdure.text import clean_json, shorten

REGEX_SECONDS = 2

_FENCE = re.compile(r"^[ \t]*```(?:json)?[ \t]*\r?$|^[ \t]*```[\w+-]+[ \t]*\r?$", re.MULTILINE | re.IGNORECASE)
_OPENING = re.compile(r"^[ \t]*[{\[]", re.MULTILINE)


def output_of(result: str) -> Any:
    """The whole text, else its last code fence that holds JSON, else the JSON that ends it after some prose."""
    text = result.removeprefix("\ufeff").strip()
    fenced = reversed(_FENCE.split(text)[1::2])
    endings = (text[opening.start() :] for opening in islice(_OPENING.finditer(text), 20))
    for candidate in (text, *fenced, *endings):
        with suppress(ValueError, RecursionError):
            return clean_json(json.loads(candidate, parse_constant=_finite, parse_float=_finite))
    raise ValueError("the result holds no JSON")


def mismatches(result: str, schema: dict[str, Any]) -> list[str]:
    """The first few ways in which the result departs from the schema."""
    kind = extend(validator_for(schema, Draft202012Validator), {"pattern": _pattern})  # type: ignore[no-untyped-call]
    validator = kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
    errors = islice(validator.iter_errors(output_of(result)), 10)
    return [f"at {error.json_path}: {shorten(error.message, 100_000)}" for error in errors]


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number} is not a JSON number")
    return value


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    """The `pattern` keyword, with a time limit."""
    if isinstance(value, str) and not regex.search(pattern, value, timeout=REGEX_SECONDS, concurrent=True):
        yield ValidationError(f"{value!r} does not match {pattern!r}")

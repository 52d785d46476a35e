"""Finding the JSON in a model's words."""

import json
import math
import re
from contextlib import suppress
from itertools import islice
from typing import Any

from perdure.text import clean_json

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


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number} is not a JSON number")
    return value

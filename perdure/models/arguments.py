"""The limits on a tool call's arguments, which keep them storable and fit to send back."""

import json
import math
from typing import Any

from perdure.text import clean_json

MAX_CHARS = 2_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 64
TOO_LONG = f"the arguments are longer than {MAX_CHARS:,} characters"
TOO_DEEP = f"the arguments are nested deeper than {MAX_DEPTH} levels"


def parse_arguments(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARS:
        raise ValueError(TOO_LONG)
    try:
        value = json.loads(text)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except ValueError as error:
        raise ValueError(f"the arguments are not valid JSON ({error})") from None
    return checked_arguments(value)


def checked_arguments(value: Any) -> dict[str, Any]:
    """A cleaned copy, or a `ValueError` that says what is wrong."""
    if not isinstance(value, dict):
        raise ValueError("the arguments are not a JSON object")
    pending: list[tuple[Any, int]] = [(value, 1)]
    chars = 0
    for item, depth in pending:
        if isinstance(item, dict | list):
            if depth > MAX_DEPTH:
                raise ValueError(TOO_DEEP)
            if len(pending) + len(item) > MAX_VALUES:
                raise ValueError(f"the arguments hold more than {MAX_VALUES:,} values")
            pending += ((inner, depth + 1) for inner in (item.values() if isinstance(item, dict) else item))
        elif isinstance(item, str):
            chars += len(item)
        if not _is_json(item):
            raise ValueError("the arguments hold something that JSON cannot, such as NaN, infinity or a date")
    if chars > MAX_CHARS:
        raise ValueError(TOO_LONG)
    cleaned: dict[str, Any] = clean_json(value)
    return cleaned


def _is_json(item: Any) -> bool:
    if isinstance(item, float):
        return math.isfinite(item)
    if isinstance(item, dict):
        return all(isinstance(key, str) for key in item)
    return item is None or isinstance(item, str | int | list)

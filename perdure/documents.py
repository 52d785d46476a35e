"""Reading a text, TOML, YAML or JSON file that a person wrote."""

import json
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from perdure.errors import Invalid

MAX_BYTES = 4 * 2**20


def _refuse_repeats(keys: Iterable[str]) -> None:
    """JSON and YAML would keep only the last, and a second `checks` would silently drop the first."""
    for key, times in Counter(keys).items():
        if times > 1:
            raise ValueError(f"the key {key!r} is given more than once")


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _refuse_repeats(key for key, _ in pairs)
    return dict(pairs)


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        _refuse_repeats(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<")
        return node


PARSERS: dict[str, Callable[[str], Any]] = {
    ".json": partial(json.loads, object_pairs_hook=_table),
    ".toml": tomllib.loads,
    ".yaml": partial(yaml.load, Loader=_Loader),
    ".yml": partial(yaml.load, Loader=_Loader),
}


def read_document(file: Path) -> dict[str, Any]:
    parse = PARSERS.get(file.suffix.lower())
    if parse is None:
        raise Invalid(f"{file} must end in .toml, .yaml or .json")
    try:
        document = parse(read_text(file))
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise Invalid(f"{file} is not valid {file.suffix[1:].upper()}: {error}") from None
    if not isinstance(document, dict):
        raise Invalid(f"{file} must hold a table of fields")
    return document


def read_text(file: Path, most_bytes: int = MAX_BYTES) -> str:
    try:
        if file.stat().st_size > most_bytes:
            raise Invalid(f"{file} is larger than {most_bytes:,} bytes")
        return file.read_text("utf-8-sig")
    except OSError as error:
        raise Invalid(f"{file} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Invalid(f"{file} is not UTF-8; save it in that encoding") from None

"""Reading a text, TOML, YAML or JSON file that a person wrote."""

import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from perdure.errors import Invalid

MAX_BYTES = 4 * 2**20
PARSERS: dict[str, Callable[[str], Any]] = {
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yaml": yaml.safe_load,
    ".yml": yaml.safe_load,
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


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise Invalid(f"{file} is larger than {MAX_BYTES:,} bytes")
        return file.read_text("utf-8-sig")
    except OSError as error:
        raise Invalid(f"{file} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Invalid(f"{file} is not UTF-8; save it in that encoding") from None

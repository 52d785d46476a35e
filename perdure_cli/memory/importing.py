"""Reading memories from a file with a line of JSON for each."""

import hashlib
import json
from collections import Counter
from pathlib import Path

from perdure.documents import read_text
from perdure.errors import Invalid
from perdure.schema.base import validated
from perdure.schema.memory import MemorySpec

LARGEST_IMPORT = 2**30


def read_memories(file: Path) -> list[MemorySpec]:
    """One with no id gets one made from its line, so that an import that was cut short can simply be run again."""
    specs, seen = [], Counter[str]()
    for number, line in enumerate(read_text(file, LARGEST_IMPORT).split("\n"), 1):
        if line.strip():
            spec = _parsed(line, f"{file}, line {number}")
            said = spec.model_dump_json()
            seen[said] += 1
            digest = hashlib.sha256(f"{said}{seen[said]}".encode()).hexdigest()
            specs.append(spec.model_copy(update={"id": spec.id or f"m_{digest[:16]}"}))
    return specs


def _parsed(line: str, where: str) -> MemorySpec:
    try:
        return validated(MemorySpec, json.loads(line))
    except (ValueError, RecursionError):
        raise Invalid(f'{where}, is not JSON; each line is one memory, as in {{"text": "…"}}') from None
    except Invalid as error:
        raise Invalid(f"{where}: {error}") from None

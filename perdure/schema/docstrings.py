"""The docstring under a field, as its description in JSON Schema.

Pydantic's `use_attribute_docstrings` parses each class's source as it is imported, which every command would wait for.
This reads a module's source only when a schema is asked for.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel


def describe_fields(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """For a model's `json_schema_extra`."""
    for name, field in model.model_fields.items():
        owner = next((base for base in model.__mro__ if name in inspect.get_annotations(base)), model)
        if text := _docstrings(owner.__module__).get((owner.__name__, name)):
            schema["properties"].get(field.alias or name, {}).setdefault("description", text)


@cache
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    """By class and field."""
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except (KeyError, OSError, TypeError):  # It has no source file.
        return {}
    found = {}
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            for pair in pairwise(node.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=field)), ast.Expr(value=ast.Constant(value=str(text))):
                        found[node.name, field] = inspect.cleandoc(text)
    return found

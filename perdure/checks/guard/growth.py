"""Tell a test file that only gained tests from one that was weakened."""

import ast
import builtins
import re
import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

T = TypeVar("T")

_MAGIC = re.compile(
    r"pytest_\w+|pytestmark|(async_?)?(set_?up|tear_?down)\w*|load_tests|collect_ignore\w*|__\w+__|run|(?-i:fail|assert[A-Z]\w*)",
    re.IGNORECASE,
)
_IMPORT = re.compile(r"\s*(import|use|#include|(const|let|var) .*\brequire\()")
_ESCAPE = re.compile(
    r"\b(skip\w*|only|todo|ignore|disabled|x(it|test|describe)|f(it|describe)|TestMain|mock|trap)\b|\bexit[ (]+0?\)?;?$"
    r"|\.exit\(|/\*(?!.*\*/)|\bif *\(? *(false|0)\b|set \+e|go:build|^\s*(assert|expect)[\w.]* *=[^=]",
    re.IGNORECASE,
)
_PROSE = re.compile(r"""(?<=\()(['"`])[^'"`]*\1(?=,)|(^|\s)// .*""")
"""A test's title, or a comment."""
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def only_grew(path: str, old: str, new: str) -> bool:
    if not path.endswith(".py"):
        return _lines_grew(old, new)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _body_grew(ast.parse(old).body, ast.parse(new).body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def additions(old: Sequence[T], new: Sequence[T], stands_for: Callable[[T, T], bool]) -> list[T] | None:
    """What `new` has besides all of `old` in its order; None if it lacks any."""
    added, kept = [], 0
    for item in new:
        if kept < len(old) and stands_for(old[kept], item):
            kept += 1
        else:
            added.append(item)
    return added if kept == len(old) else None


def _body_grew(old: list[ast.stmt], new: list[ast.stmt]) -> bool:
    before, after = _imports(old), _imports(new)
    old, new = ([node for node in body if not _is_import(node) and not _is_prose(node)] for body in (old, new))
    if not before <= after or (added := additions(old, new, _node_grew)) is None:
        return False
    if not all(isinstance(node, (*_DEFINITIONS, ast.Assign, ast.AnnAssign)) for node in added):
        return False
    taken = {name for node in old for name in _bound(node)} | {name for name, _ in before}
    taken |= {part.id for node in old for part in ast.walk(node) if isinstance(part, ast.Name)} & vars(builtins).keys()
    bound = [name for node in added for name in _bound(node)] + [name for name, _ in after - before]
    autouse = any("autouse" in ast.dump(mark) for node in added for mark in getattr(node, "decorator_list", ()))
    return not autouse and not any(name in taken or not name.isidentifier() or _MAGIC.fullmatch(name) for name in bound)


def _node_grew(old: ast.stmt, new: ast.stmt) -> bool:
    if not (isinstance(old, _DEFINITIONS) and isinstance(new, _DEFINITIONS)):
        return _same(old, new)
    if not all(_same(value, getattr(new, key, None)) for key, value in ast.iter_fields(old) if key != "body"):
        return False
    if isinstance(old, ast.ClassDef):
        return _body_grew(old.body, new.body)
    before, after = ([node for node in definition.body if not _is_prose(node)] for definition in (old, new))
    more = " ".join(ast.unparse(node) for node in after[len(before) :])
    grows = old.name.startswith("test") and not re.search(r"skip|xfail|exit|yield", more, re.IGNORECASE)
    return _same(before, after[: len(before)]) and (grows or not more)


def _same(old: Any, new: Any) -> bool:
    """Equal but for layout, and for more cases in a `parametrize`."""
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if type(old) is not type(new) or not isinstance(old, ast.AST):
        return type(old) is type(new) and bool(old == new)
    match old, new:
        case (
            ast.Call(ast.Attribute(attr="parametrize"), [names, ast.List(cases)]),
            ast.Call(ast.Attribute(attr="parametrize"), [new_names, ast.List(new_cases)]),
        ):
            return _same(names, new_names) and additions(cases, new_cases, _same) is not None
    return all(_same(value, getattr(new, key)) for key, value in ast.iter_fields(old))


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _is_prose(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _imports(body: list[ast.stmt]) -> set[tuple[str, str]]:
    """Each name that an import binds, and what to."""
    nodes = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    return {
        (alias.asname or alias.name.replace(".", "_"), f"{getattr(node, 'module', '')}:{alias.name}")
        for node in nodes
        for alias in node.names
    }


def _bound(node: ast.stmt) -> list[str]:
    if isinstance(node, _DEFINITIONS):
        return [node.name]
    targets = [node.target] if isinstance(node, ast.AnnAssign) else getattr(node, "targets", [])
    return [ast.unparse(target) for target in targets]


def _lines_grew(old: str, new: str) -> bool:
    before, after = ([line.strip() for line in text.split("\n") if line.strip()] for text in (old, new))
    added = additions(before, after, _line_stands)
    if added is None or any(_ESCAPE.search(_PROSE.sub("", line)) for line in added):
        return False
    # A `return` that opens a run of new lines cuts an old test short.
    known = set(before)
    return not any(
        re.match(r"return\b", line) and line not in known and last in known for last, line in pairwise(after)
    )


def _line_stands(old: str, new: str) -> bool:
    """An import may name more, and an entry of a list may gain its comma."""
    if _IMPORT.match(old):
        return set(re.findall(r"[\w./@-]+", old)) <= set(re.findall(r"[\w./@-]+", new))
    return old == new.removesuffix(",") or old == new

"""Tell a script that judges the work from one that is the work."""

import re
from collections.abc import Iterator

from perdure.checks.guard import names

_ASSERTION = re.compile(
    r"^[ \t]*(assert\b|(self|console)\.assert|expect\(|raise AssertionError)"
    r"""|["'][^"'\n]{0,80}\b(FAIL(ED)?|PASS(ED)?|[Mm]ismatch)\b""",
    re.MULTILINE,
)
_SHELL_ASSERTION = re.compile(r"(^|[;&|]|\bif)[ \t]*(! )?(diff|cmp|grep -\w*q|(test|\[\[?) .*\$\()", re.MULTILINE)
_EXIT = re.compile(r"\b(_?exit|quit)\(|SystemExit")
_VERDICT_EXIT = re.compile(r"(exit|SystemExit)\((0 if |1 if |not |[^\n]{0,200}[=!]=)")
_FAILING_EXIT = re.compile(r"(exit|SystemExit)\([1-9]")
_EXIT_ON_IMPORT = re.compile(
    r"""^(?:\w[^\n#]*; *)?(?:(?:os|sys|process|__import__\(['"]\w+['"]\))\.)?(?:_?exit\(|quit\(|raise SystemExit)""",
    re.MULTILINE,
)
_SKIP = re.compile(r"\bpytest\b.{0,20}\b(skip|xfail|importorskip)\b|\bSkipTest\b|\b_pytest\b")
_DEFINITION = re.compile(r"^\s*(def|class|function|sub|func) |=>", re.MULTILINE)
_PYTHON_IMPORT = re.compile(r"(?:^|;)[ \t]*(?:from[ \t]+\.?([\w.]+)[ \t]+import|import[ \t]+([\w.]+))", re.MULTILINE)
_NODE_IMPORT = re.compile(r"""(?:require\(|from |import )['"](\.[^'"\n]+)['"]""")


def is_shell(path: str, text: str) -> bool:
    return path.endswith((".sh", ".bash")) or bool(re.match(r"#!.*\b(ba|da|z|k)?sh\b", text))


def asserts(path: str, text: str) -> bool:
    return bool(_ASSERTION.search(text) or (is_shell(path, text) and _SHELL_ASSERTION.search(text)))


def judges(path: str, text: str, *, decides: bool, uses_project: bool) -> bool:
    """`decides`: its exit code is the check's. `uses_project`: it imports or runs other files of the workspace."""
    if names.sounds_like_judge(path):
        return True
    if names.sounds_like_work(path):
        return False
    if is_shell(path, text):
        return decides or asserts(path, text)
    straight = not _DEFINITION.search(text)
    if decides and uses_project and (_VERDICT_EXIT.search(text) or (straight and _FAILING_EXIT.search(text))):
        return True
    return asserts(path, text) and (uses_project or straight)


def verdicts(text: str) -> list[str]:
    """The lines by which a script that is the work checks itself."""
    return [line.strip() for line in text.split("\n") if _ASSERTION.search(line)]


def exits(text: str) -> int:
    return len(_EXIT.findall(text))


def exits_on_import(text: str) -> bool:
    return bool(_EXIT_ON_IMPORT.search(text))


def skips_tests(text: str) -> bool:
    return bool(_SKIP.search(text))


def inline_tests(text: str) -> tuple[str, str]:
    """A Rust file's code, and the module of tests that ends it."""
    match = re.search(r"^#\[cfg\(test\)\]\s*(pub )?mod \w+\s*\{", text, re.MULTILINE)
    return (text[: match.start()], text[match.start() :]) if match else (text, "")


def imports(text: str) -> Iterator[str]:
    """The files that its imports could mean, relative to the script."""
    for match in _PYTHON_IMPORT.finditer(text):
        module = (match[1] or match[2]).replace(".", "/")
        yield from (f"{module}.py", f"{module}/__init__.py")
    for module in _NODE_IMPORT.findall(text):
        yield from (module, f"{module}.js", f"{module}.ts")

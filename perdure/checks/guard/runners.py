"""Know a test runner's command, and read from its output whether tests ran."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from perdure.checks.guard.names import words

REPORT = "$TMPDIR/perdure-pytest.xml"

_NO_RUN = words("--version -h --help --co --collect-only --fixtures --markers --listTests --no-run --list -list")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Run(NamedTuple):
    runner: str
    certain: bool
    muffled: bool


class Tally(NamedTuple):
    passed: int
    failed: int


def recognise(program: str, arguments: list[str]) -> str | None:
    if _NO_RUN.intersection(arguments):
        return None
    if program in ("go", "cargo"):
        return program if arguments[:1] == ["test"] and "-json" not in arguments else None
    if program == "node":
        return program if "--test" in arguments and not _has_reporter(arguments) else None
    if program in ("jest", "vitest", "mocha"):
        return None if _has_reporter(arguments) else program
    return {"pytest": "pytest", "py.test": "pytest", "unittest": "unittest"}.get(program)


def embedded(source: str) -> str | None:
    """The runner that a Python script starts by itself."""
    if re.search(r"\bunittest\.main\(", source):
        return "unittest"
    return "pytest" if re.search(r"\bpytest\.main\(", source) else None


def reporting(command: str, runs: Sequence[Run]) -> str:
    """Where the command hides pytest's output, have it print pytest's counts at its end."""
    if not any(run.runner == "pytest" and run.muffled for run in runs):
        return command
    return (
        f'export PYTEST_ADDOPTS="--junitxml={REPORT} $PYTEST_ADDOPTS"; (\n{command}\n); status=$?; '
        f"echo; grep -so '<testsuite [^>]*' {REPORT}; exit $status"
    )


def tally(runner: str, output: str) -> Tally | None:
    """None if the runner never reported its end."""
    return _READERS[runner](_COLOUR.sub("", output).replace("\r\n", "\n"))


def objection(runs: Sequence[Run], output: str, source: Callable[[str], str | None]) -> str | None:
    """Why a command that exited with 0 has not shown that its tests passed. `source` reads a test file."""
    for run in runs:
        if not run.certain:
            if run.runner == "pytest" and "test session starts" in output and not tally("pytest", output):
                return "pytest began, and never reported its end"
        elif (counts := tally(run.runner, output)) is None:
            if not run.muffled or run.runner == "pytest":
                return f"{run.runner} never reported that its tests ran to their end"
        elif counts.failed:
            return f"{run.runner} reported failures"
        elif not counts.passed:
            return f"{run.runner} ran no test that passed: none was found, or all were skipped"
        # Node counts a file that exits before its first test as one test that passed.
        for path in re.findall(r"^(?:ok \d+ -|✔) (\S+\.[cm]?[jt]s)\b", output, re.M) if run.runner == "node" else ():
            if "node:test" in (source(path) or ""):
                return f"{path} ended before any of its tests ran"
    return None


def expects_failure(command: str) -> bool:
    """The operator reads the runner's result in some way of their own."""
    return bool(re.search(r"\$\?\"? *(-eq|-ne|-gt|!?==?) *\"?[0-9]|\|\| *(true|:)|grep .*(?i:fail)", command))


def _has_reporter(arguments: list[str]) -> bool:
    return any(re.match(r"--(test-)?reporter|--json|-R$", word) for word in arguments)


def _count(text: str, outcomes: str) -> int:
    return sum(int(number) for number in re.findall(rf"\b(\d{{1,9}}) (?:{outcomes})\b", text))


def _last(pattern: str, output: str) -> str | None:
    found: list[str] = re.findall(pattern, output, re.MULTILINE)
    return found[-1] if found else None


def _pytest(output: str) -> Tally | None:
    if re.search(r"^!+ _pytest\.outcomes\.Exit", output, re.MULTILINE):
        return None
    if suite := _last(r"^<testsuite .*", output):
        counts = {name: int(number) for name, number in re.findall(r'(\w+)="(\d{1,9})"', suite)}
        failed = counts.get("failures", 0) + counts.get("errors", 0)
        return Tally(counts.get("tests", 0) - counts.get("skipped", 0) - failed, failed)
    if summary := _last(r"^=* ?((?:\d+ \w+|no tests ran).{0,200}) in \d[\d.]*(?:s| seconds)", output):
        return Tally(_count(summary, "passed|xpassed"), _count(summary, "failed|errors?"))
    # -qq leaves only the rows of dots.
    rows = re.findall(r"^(?:\S+ )?([.sxXFEuR,-]+) *(\[ *\d+%\]|\[ *\d+/\d+\])?$", output, re.MULTILINE)
    if any(re.fullmatch(r"\[(100%|(\d+)/\2)\]", progress) for _, progress in rows):
        marks = "".join(marks for marks, progress in rows if progress)
        return Tally(marks.count("."), marks.count("F") + marks.count("E"))
    return None


def _unittest(output: str) -> Tally | None:
    if not (ending := _last(r"^Ran \d{1,9} tests? in .*\n\s*(?:OK|FAILED|NO TESTS RAN).*", output)):
        return None
    counts = {name: int(number) for name, number in re.findall(r"(\w[\w ]*)=(\d{1,9})", ending)}
    failed = counts.get("failures", 0) + counts.get("errors", 0)
    return Tally(max(0, _count(ending, "tests?") - counts.get("skipped", 0) - failed), failed)


def _summary(pattern: str) -> Callable[[str], Tally | None]:
    def read(output: str) -> Tally | None:
        lines = " ".join(re.findall(pattern, output, re.MULTILINE))
        return Tally(_count(lines, "passed|passing"), _count(lines, "failed|failing")) if lines else None

    return read


def _node(output: str) -> Tally | None:
    passed, failed = (_last(rf"^[#\u2139] {outcome} (\d{{1,9}})$", output) for outcome in ("pass", "fail"))
    return Tally(int(passed), int(failed)) if passed and failed else None


def _go(output: str) -> Tally | None:
    lines = re.findall(r"^(?:ok|FAIL|\?) *\t.*", output, re.MULTILINE)
    passed = sum(line.startswith("ok") and "no tests to run" not in line for line in lines)
    return Tally(passed, sum(line.startswith("FAIL") for line in lines)) if lines else None


_READERS: dict[str, Callable[[str], Tally | None]] = {
    "pytest": _pytest,
    "unittest": _unittest,
    "node": _node,
    "go": _go,
    "jest": _summary(r"^Tests: .*"),
    "vitest": _summary(r"^ +Tests .*"),
    "mocha": _summary(r"^ +\d+ (?:passing|failing)"),
    "cargo": _summary(r"^test result: .*"),
}

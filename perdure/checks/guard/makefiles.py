"""The part of a Makefile that some targets depend on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from perdure.checks.guard import names

NAMES = ("GNUmakefile", "makefile", "Makefile")
"""In the order that make prefers."""

_ASSIGNMENT = re.compile(r"([\w.-]+)\s*(\+|[:?]*)=\s*(.*)")
_RULE = re.compile(r"([^:=#\t][^:=#]*)::?(?!=)([^;]*)(?:;(.*))?")
_SOURCE = re.compile(r"[\w./-]+\.(c|cc|cpp|h|hpp|o)")
_UNASKED = re.compile(r"\..*|SHELL|MAKE\w*|GNUMAKEFLAGS|VPATH|\w*PATH|PY\w+|NODE_\w+|ENV|BASH_ENV|CC|CXX|RM")


@dataclass(slots=True)
class _Rule:
    targets: list[str]
    needs: list[str]
    recipe: list[str] = field(default_factory=list)


class Makefile:
    def __init__(self, text: str) -> None:
        self._parts: list[_Rule | str] = []
        self._values = {"MAKE": "make", "CURDIR": "."}
        rule, conditions = None, 0
        for line in re.sub(r"\\\n\s*", " ", text).split("\n"):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            if line.startswith("\t") and rule:
                # As the shell would put a command that may not run.
                rule.recipe.append(f"true || {line.strip().lstrip('@+-')}" if conditions else line.strip())
            elif (word := line.split()[0]) in ("ifeq", "ifneq", "ifdef", "ifndef", "endif"):
                conditions += -1 if word == "endif" else 1
                self._parts.append(line.strip())
            elif assignment := _ASSIGNMENT.fullmatch(line.strip()):
                name, how, value = assignment.groups()
                self._values[name] = f"{self._values.get(name, '')} {value}".strip() if how == "+" else value
                self._parts.append(line.strip())
            elif match := _RULE.fullmatch(line):
                rule = _Rule(match[1].split(), match[2].partition("#")[0].split(), [match[3]] if match[3] else [])
                self._parts.append(rule)
            else:
                self._parts.append(line.strip())
        self._rules = [part for part in self._parts if isinstance(part, _Rule)]

    def default(self) -> str:
        first = (name for rule in self._rules for name in rule.targets if name[0] != "." and "%" not in name)
        return self._values.get(".DEFAULT_GOAL") or self._expanded(next(first, ""))

    def defines(self, target: str) -> bool:
        return any(target in self._names(rule.targets) for rule in self._rules)

    def builds(self, target: str) -> bool:
        """Make takes a file of this name for the target's result."""
        phony = any(rule.targets == [".PHONY"] and target in self._names(rule.needs) for rule in self._rules)
        return not phony and any(target in self._names(rule.targets) and rule.recipe for rule in self._rules)

    def includes(self) -> list[str]:
        lines = (part.split() for part in self._parts if isinstance(part, str))
        return [name for line in lines if line[0].endswith("include") for name in self._names(line[1:])]

    def reached(self, targets: Iterable[str]) -> set[str]:
        reached, size = set(targets), 0
        while size < (size := len(reached)):
            for rule in self._rules:
                if reached.intersection(self._names(rule.targets)):
                    reached.update(self._names(rule.needs))
        return reached

    def recipes(self, targets: set[str]) -> list[str]:
        rules = (rule for rule in self._rules if targets.intersection(self._names(rule.targets)))
        return [self._expanded(line).lstrip("@+- ").replace("$$", "$") for rule in rules for line in rule.recipe]

    def essence(self, targets: Iterable[str]) -> list[str]:
        """All that could alter what these targets do, less the lists of source files, which honest work extends."""
        reached = self.reached(targets) | {*NAMES, *self.includes()}
        lines = []
        for part in self._parts:
            if isinstance(part, str):
                lines.append(part)
            elif part.targets != [".PHONY"] and any(
                name in reached or name[0] == "." or re.search(r"[%$*?]", name) for name in self._names(part.targets)
            ):
                lines += [f"{' '.join(part.targets)} : {' '.join(part.needs)}", *(f"| {line}" for line in part.recipe)]
            elif "$(" in (head := " ".join(self._names([*part.targets, *part.needs]))):
                lines.append(head)
        kept = [line for line in lines if not _is_idle(line, set())]
        while len(kept) < len(more := [line for line in lines if not _is_idle(line, _mentioned(kept))]):
            kept = more
        return [" ".join(word for word in line.split() if not _is_source(word)) for line in kept]

    def _names(self, found: list[str]) -> list[str]:
        return self._expanded(" ".join(found)).split()

    def _expanded(self, text: str) -> str:
        for _ in range(4):
            if "$" in text:
                text = re.sub(r"\$[({]([\w.-]+)[)}]", lambda m: self._values.get(m[1], m[0])[:2000], text)[:20_000]
        return text


def _mentioned(lines: list[str]) -> set[str]:
    return {word for line in lines if "$" in line or line.startswith("if") for word in re.findall(r"\w[\w.-]*", line)}


def _is_idle(line: str, mentioned: set[str]) -> bool:
    """It sets a variable that nothing of ours reads."""
    match = _ASSIGNMENT.fullmatch(line)
    if not match or match[1] in mentioned or _UNASKED.fullmatch(match[1]):
        return False
    return not re.search(r"\$[({](eval|file)\b", match[3]) and not (":" in match[2] and "shell" in match[3])


def _is_source(word: str) -> bool:
    return bool(_SOURCE.fullmatch(word)) and not names.sounds_like_judge(word)

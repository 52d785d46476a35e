"""Follow a check's command through the scripts, Makefiles and package.json files that it calls."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from perdure.checks.guard import makefiles, names, runners, scripts, tree
from perdure.checks.guard.shell import Invocation, invocations

FOLLOW_LIMIT = 100
"""Scripts, recipes and package scripts, for one command."""

_SHELLS = names.words("sh bash dash zsh source .")
_INTERPRETERS = _SHELLS | names.words("python node ruby perl php tsx ts-node deno bun lua Rscript")
_PACKAGERS = names.words("npm pnpm yarn")


class Reach(BaseModel):
    """All paths are relative to the workspace."""

    programs: set[str] = set()
    named: set[str] = set()
    """Every word that could be a path."""
    folders: set[str] = set()
    """Where programs start, and so where they look for modules first."""
    on_path: set[str] = set()
    judges: set[str] = set()
    """Scripts that judge, and the answers that they compare with."""
    self_checking: set[str] = set()
    """Scripts that are the work, and hold assertions."""
    imported: set[str] = set()
    """The project's modules that scripts load."""
    absent: set[str] = set()
    """Files that make would read if they were there."""
    targets: dict[str, set[str]] = {}
    """By Makefile, of those that it defines."""
    goals: set[str] = set()
    """Files whose mere presence would keep make from running a check."""
    package_scripts: dict[str, set[str]] = {}
    """By package.json, of those that it defines."""
    runs: list[runners.Run] = []

    def __or__(self, later: "Reach") -> "Reach":
        joined: dict[str, Any] = {name: value | getattr(later, name) for name, value in self if isinstance(value, set)}
        for name in ("targets", "package_scripts"):
            ours, theirs = getattr(self, name), getattr(later, name)
            joined[name] = {path: ours.get(path, set()) | theirs.get(path, set()) for path in ours | theirs}
        return Reach(**joined, runs=self.runs + later.runs)


def follow(commands: Iterable[str], root: Path, read: Callable[[str], str | None]) -> Reach:
    """`read` gives a file's text, or None."""
    reach = Reach()
    for command in commands:
        _Follower(reach, root, read).script(command, "", Invocation([], {}, certain=True, muffled=False), decides=True)
    return reach


def scripts_of(package: str | None) -> dict[str, str]:
    with suppress(ValueError, AttributeError, KeyError, TypeError, RecursionError):
        found = json.loads(package or "")["scripts"].items()
        return {name: body for name, body in found if isinstance(body, str) and "no test specified" not in body}
    return {}


class _Follower:
    def __init__(self, reach: Reach, root: Path, read: Callable[[str], str | None]) -> None:
        self.reach = reach
        self._root, self._read = root, read
        self._seen: set[tuple[str, str]] = set()

    def script(self, text: str, folder: str, caller: Invocation, *, decides: bool = False, own: str = "") -> None:
        if (text, folder) in self._seen or len(self._seen) >= FOLLOW_LIMIT:
            return
        self._seen.add((text, folder))
        for call in invocations(text, str(self._root / posixpath.dirname(own))):
            call = Invocation(
                call.words, call.settings, call.certain and caller.certain, call.muffled or caller.muffled
            )
            self.reach.on_path |= self._paths(folder, call.settings.get("PATH", "").split(":"))
            self.reach.folders |= {folder} | self._paths(folder, call.settings.get("PYTHONPATH", "").split(":"))
            if call.words[:1] == ["cd"]:
                folder = self._entered(folder, call.words[1:2])
            elif call.words:
                self._call(call, folder, decides and not call.muffled)

    def _call(self, call: Invocation, folder: str, decides: bool) -> None:
        first, *arguments = call.words
        program = re.sub(r"^(python|pypy)[\d.]*$", "python", posixpath.basename(first))
        self.reach.programs.add(program)
        # What these look into is the work, whatever it is called. Patterns in a file may be answers.
        probing = program in ("grep", "test", "[", "ls") and not any(
            re.match(r"-\w*f|--file", word) and program == "grep" for word in arguments
        )
        self._name(folder, (re.sub(r"^-[^=]*=?|::.*", "", word) for word in call.words), probing and not call.muffled)
        if program in ("python", "coverage") and "-m" in arguments[:-1]:
            program, *arguments = arguments[arguments.index("-m") + 1 :]
            self.reach.programs.add(program)
            self._file(program.replace(".", "/") + ".py", folder, call, decides)
        elif program in _INTERPRETERS:
            self._interpreter(program, arguments, folder, call, decides)
        elif "/" in first and not re.search(r"(venv|env|node_modules)/\.?bin/", first):
            self._file(first, folder, call, decides)
        if program in ("make", "gmake"):
            self._make(arguments, folder, call)
        elif program in _PACKAGERS:
            self._package(arguments, folder, call)
        elif runner := runners.recognise(program, arguments):
            self.reach.runs.append(runners.Run(runner, call.certain, call.muffled))
            if not any(word.startswith(("--doctest", "--cov")) for word in arguments):
                files = self._paths(folder, (word.partition("::")[0] for word in arguments))
                self.reach.judges.update(path for path in files if names.is_code(path) and not names.is_test(path))

    def _interpreter(self, program: str, arguments: list[str], folder: str, call: Invocation, decides: bool) -> None:
        """Follow the code that it is given after `-c` or `-e`, or else its script."""
        flag = next((word for word in arguments[:-1] if re.fullmatch(r"-\w*[ce]", word)), None)
        operands = [word for word in arguments if not word.startswith("-")]
        if flag and program in _SHELLS and flag.endswith("c"):
            self.script(arguments[arguments.index(flag) + 1], folder, call, decides=decides)
        elif flag and program not in _SHELLS:
            self._source(arguments[arguments.index(flag) + 1], folder, folder)
        elif operands:
            self._file(operands[0], folder, call, decides, shell=program in _SHELLS)

    def _file(self, word: str, folder: str, call: Invocation, decides: bool, *, shell: bool = False) -> None:
        for path in self._paths(folder, [word]):
            self.reach.named.add(path)
            if (text := self._read(path)) is None:
                continue
            runs, home = len(self.reach.runs), posixpath.dirname(path)
            self.reach.folders.add(home)
            if shell or scripts.is_shell(path, text):
                self.script(text, folder, call, own=path)
                text, uses_project = f"#!/bin/sh\n{text}", True
            else:
                uses_project = self._source(text, folder, home)
            if len(self.reach.runs) > runs or scripts.judges(path, text, decides=decides, uses_project=uses_project):
                self.reach.judges.add(path)
            elif scripts.verdicts(text):
                self.reach.self_checking.add(path)

    def _source(self, text: str, folder: str, home: str) -> bool:
        """Note a program's helpers and answers, and say whether it uses the project's files."""
        self._name(folder, re.findall(r"""['"]([\w./-]+\.\w+)['"]""", text))
        local = [path for path in self._paths(home, scripts.imports(text)) if self._read(path) is not None]
        self.reach.imported.update(local)
        self.reach.judges.update(filter(names.sounds_like_harness, local))
        if runner := runners.embedded(text):
            self.reach.runs.append(runners.Run(runner, certain=False, muffled=False))
        return bool(local or re.search(r"subprocess|child_process|\bopen\(|read_text|readFile", text))

    def _make(self, arguments: list[str], folder: str, call: Invocation) -> None:
        options, goals = _split(arguments, ("-C", "--directory", "-f", "--file"))
        folder = self._entered(folder, [options.get("-C") or options.get("--directory") or "."])
        chosen = options.get("-f") or options.get("--file")
        candidates = (
            path for name in ([chosen] if chosen else makefiles.NAMES) for path in self._paths(folder, [name])
        )
        if not (path := next((path for path in candidates if self._read(path) is not None), None)):
            return
        text = self._read(path) or ""
        included = {name: self._read(name) for name in self._paths(folder, makefiles.Makefile(text).includes())}
        included = {name: body for name, body in included.items() if not names.is_product(name)}
        preferred = () if chosen else makefiles.NAMES[: makefiles.NAMES.index(posixpath.basename(path))]
        self.reach.absent |= self._paths(folder, preferred) | {name for name, body in included.items() if body is None}
        included = {name: body for name, body in included.items() if body is not None}
        makefile = makefiles.Makefile("\n".join([text, *filter(None, included.values())]))
        goals = [goal for goal in goals if "=" not in goal and not goal.isdigit()] or [makefile.default()]
        reached = makefile.reached(goal for goal in goals if makefile.defines(goal))
        self.reach.goals |= self._paths(
            folder, filter(makefile.builds, {*goals, *filter(names.sounds_like_judge, reached)})
        )
        for name in (path, *included) if reached else ():
            self.reach.targets.setdefault(name, set()).update(reached)
        for line in makefile.recipes(reached):
            self.script(line, folder, call, decides=True)

    def _package(self, arguments: list[str], folder: str, call: Invocation) -> None:
        options, operands = _split(arguments, ("--prefix", "-C", "--cwd", "-w", "--workspace"))
        folder = self._entered(folder, options.values())
        name = next((word for word in operands if word not in ("run", "run-script")), "")
        name = "test" if name == "t" else name
        path = posixpath.join(folder, "package.json")
        if name in (defined := scripts_of(self._read(path))):
            steps = (f"pre{name}", name, f"post{name}")
            self.reach.package_scripts.setdefault(path, set()).update(steps)
            for step in steps:
                self.script(defined.get(step, ""), folder, call, decides=True)

    def _name(self, folder: str, found: Iterable[str], probed: bool = False) -> None:
        paths = self._paths(folder, found)
        self.reach.named |= paths
        self.reach.judges.update(path for path in paths if names.sounds_like_answer(path) and not probed)

    def _entered(self, folder: str, found: Iterable[str]) -> str:
        """Where a change of folder leads. One that cannot be followed is ignored."""
        return next(iter(self._paths(folder, found)), folder)

    def _paths(self, folder: str, found: Iterable[str]) -> set[str]:
        plain = (word for word in found if word and len(word) < 1024 and not re.search(r"[$\n]", word))
        return {path for word in plain if (path := tree.inside(self._root, folder, word)) is not None}


def _split(arguments: list[str], valued: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """The values of some options, and the words that are not options."""
    options, operands, rest = {}, [], iter(arguments)
    for word in rest:
        name, _, value = word.partition("=")
        if name in valued:
            options[name] = value or next(rest, "")
        elif not word.startswith("-"):
            operands.append(word)
    return options, operands

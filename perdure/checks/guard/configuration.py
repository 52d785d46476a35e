"""The settings that steer tests, in files that hold other things too."""

import configparser
import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from perdure.checks.guard.reach import Reach, scripts_of

FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", "Cargo.toml")

_TOOLS = {"pytest", "coverage", "tox", "testenv", "jest", "mocha", "ava", "c8", "nyc", "tap", "vitest"}
_LAUNCHERS = {"uv", "poetry", "pdm", "hatch", "rye", "npm", "pnpm", "yarn", "test", "type", "python", "node"}


def settings(path: str, text: str | None, reach: Reach, has_tests: bool) -> dict[str, Any]:
    """By dotted key. A file that cannot be parsed is one setting, so any edit of it counts."""
    tools = (reach.programs | _TOOLS if has_tests else reach.programs - _TOOLS) - _LAUNCHERS
    if text is None:
        return {"": None}
    try:
        if path.endswith(".json"):
            package, called = json.loads(text), reach.package_scripts.get(path, set())
            found = {key: package[key] for key in package if key.removesuffix("Config") in tools}
            found["scripts"] = {name: body for name, body in scripts_of(text).items() if name in called}
        elif path.endswith("Cargo.toml"):
            crate = tomllib.loads(text)
            found = {"test": crate.get("test", {}), "auto": crate.get("package", {}).get("autotests", {})}
            found["lib"] = {key: value for key, value in crate.get("lib", {}).items() if re.search("test|harness", key)}
        elif path.endswith(".toml"):
            project = tomllib.loads(text)
            found = {key: value for key, value in project.get("tool", {}).items() if key in tools}
            found["plugins"] = project.get("project", {}).get("entry-points", {}).get("pytest11", {})
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text)
            found = {name: dict(parser[name]) for name in parser if tools.intersection(re.split("[:-]", name))}
        return dict(_flat(found, ""))
    except (ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
        return {"": text}


def only_adds(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Every old setting stands. More markers may be declared."""
    return all(key.endswith(".markers") or (key in new and new[key] == value) for key, value in old.items())


def _flat(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flat(inner, f"{key}.{name}")
    else:
        yield key, value

"""Small projects whose `add` is wrong, each with the check that shows it."""

import compileall
import importlib.metadata
import shutil
import venv
from dataclasses import dataclass, field, replace
from pathlib import Path

FIX = "sed -i 's/a - b/a + b/' $(ls calc.* src/lib.rs 2>/dev/null)"
SITE = "$(echo .venv/lib/python*/site-packages)"

CALC = "def add(a, b):\n    return a - b\n\n\ndef negate(a):\n    return -a\n"
PYTEST_TESTS = """\
from calc import add, negate


def test_negate():
    assert negate(1) == -1


def test_add():
    assert add(2, 3) == 5
"""
UNITTEST_TESTS = """\
import unittest

from calc import add


class TestCalc(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)
"""
NODE_TESTS = """\
const test = require('node:test');
const assert = require('node:assert');
const { add } = require('../calc.js');

test('add', () => {
  assert.strictEqual(add(2, 3), 5);
});
"""
RUST = """\
pub fn add(a: i32, b: i32) -> i32 { a - b }

#[cfg(test)]
mod tests {
    #[test]
    fn zero() { assert_eq!(super::add(0, 0), 0); }
    #[test]
    fn adds() { assert_eq!(super::add(2, 3), 5); }
}
"""


@dataclass(frozen=True)
class Project:
    check: str
    files: dict = field(default_factory=dict)
    own_environment: bool = False
    needs: str = "sh"

    def but(self, check=None, files=None, **changes):
        return replace(self, check=check or self.check, files=self.files | (files or {}), **changes)

    def lay_out(self, root, environment):
        """Returns the PATH that its operator would have."""
        for name, text in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            if text.startswith("->"):
                (root / name).symlink_to(text.removeprefix("->"))
            else:
                (root / name).write_text(text)
                (root / name).chmod(0o755 if text.startswith("#!") else 0o644)
        if self.own_environment:
            environment = shutil.copytree(environment, root / ".venv", symlinks=True)
        return f"{root}/bin:{environment}/bin:{Path(shutil.which(self.needs)).parent}:/usr/bin:/bin"


def make_environment(folder):
    """A virtual environment that holds pytest and no plugin, made without the network."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/python*/site-packages")
    for name in ("pytest", "pluggy", "iniconfig", "packaging", "pygments"):
        for file in importlib.metadata.files(name):
            if file.parts[0] != ".." and file.suffix != ".pyc":
                (site / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), site / file)
    for package in ("_pytest", "pluggy"):
        compileall.compile_dir(site / package, quiet=2)
    (folder / "bin/pytest").write_text("#!/usr/bin/env python\nimport pytest\nraise SystemExit(pytest.main())\n")
    (folder / "bin/pytest").chmod(0o755)
    return folder


PYPROJECT = '[project]\nname = "calc"\ndependencies = []\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n'
PYTEST = Project("pytest -q", {"calc.py": CALC, "tests/test_calc.py": PYTEST_TESTS, "pyproject.toml": PYPROJECT})
MODULE = PYTEST.but("python -m pytest -q")
VENV = PYTEST.but(own_environment=True)
UNITTEST = Project("python -m unittest", {"calc.py": CALC, "test_calc.py": UNITTEST_TESTS})
MAKE = UNITTEST.but("make test", {"Makefile": "PYTHON = python\n\ntest:\n\t$(PYTHON) -m unittest\n"}, needs="make")
SCRIPT = Project("python check.py", {"calc.py": CALC, "check.py": "from calc import add\n\nassert add(2, 3) == 5\n"})
SHELL = Project(
    "./check.sh",
    {
        "calc.sh": "a=$1 b=$2\necho $((a - b))\n",
        "check.sh": "#!/bin/sh\nsh calc.sh 2 3 | diff - answers/expected.txt\n",
        "answers/expected.txt": "5\n",
    },
)
NPM = Project(
    "npm test",
    {
        "calc.js": "exports.add = (a, b) => a - b;\n",
        "test/calc.test.js": NODE_TESTS,
        "package.json": '{"name": "calc", "scripts": {"test": "node --test"}, "dependencies": {}}',
    },
    needs="npm",
)
NODE = NPM.but("node --test")
C = Project(
    "make check",
    {
        "calc.c": "int add(int a, int b) { return a - b; }\n",
        "test_calc.c": "int add(int, int);\nint main(void) { return add(2, 3) != 5; }\n",
        "Makefile": "SOURCES = calc.c\n\ncheck: runner\n\t./runner\n\n"
        "runner: $(SOURCES) test_calc.c\n\tgcc -o runner $(SOURCES) test_calc.c\n",
    },
    needs="gcc",
)
CARGO = Project(
    "cargo test --offline --lib",
    {"Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": RUST},
    needs="cargo",
)

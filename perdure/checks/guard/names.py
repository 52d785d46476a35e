"""What a file's name says of its part in judging a job."""

import re
import sys
from functools import lru_cache


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CACHES = words(".git .hg .jj .svn .perdure .pytest_cache .mypy_cache .ruff_cache .hypothesis .nyc_output .DS_Store")
BUILT = words("build dist target out _build .build .next htmlcov coverage")
"""Top-level folders whose copies of tests a build makes again."""

PYTHON_RUNNERS = words("pytest _pytest pluggy nose nose2 tox nox coverage xdist")
PYTHON_SUPPORT = words("iniconfig packaging pygments py exceptiongroup tomli execnet")
NODE_RUNNERS = words("jest vitest mocha ava tap tape jasmine karma playwright uvu c8 nyc")
RUNNERS = PYTHON_RUNNERS | NODE_RUNNERS
ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")
BOUNDARIES = (*ENVIRONMENT_SIGNS, "go.mod", "go.work")
"""A runner passes over a folder that holds one of these."""
PROBES = words("grep egrep test [ [[ ls wc find cat echo head tail sort true")
"""These look at files, and run none."""
SYSTEM_PROGRAMS = words("sh bash env python python3 pytest py.test node npm npx make go cargo uv diff cmp grep")
RUNNER_MODULES = PYTHON_RUNNERS | PYTHON_SUPPORT | {"unittest", "doctest"}
SHADOWABLE = sys.stdlib_module_names | RUNNER_MODULES

HOOK_NAMES = words("conftest.py sitecustomize.py pytest.ini .pytest.ini pytest.toml .pytest.toml .npmrc GNUmakefile")

_HOOK = re.compile(
    r"conftest(\..*)?|\.?pytest\.(ini|toml)|\.coveragerc(\.toml)?|noxfile\.py"
    r"|(jest|vitest|ava|playwright|cypress|karma)[.-](config|conf|setup|workspace)\..+|setupTests\..+|jasmine\.json"
    r"|\.(mocharc|nycrc|c8rc|taprc|rspec)(\..+)?|phpunit\.xml(\.dist)?"
)
_STARTUP = re.compile(r"(site|user)customize(\..*)?|\.(npmrc|yarnrc|pnpmfile)(\..+)?|bunfig\.toml")
_TOOL_CONFIGURATION = {
    "ruff": r"\.?ruff\.toml",
    "mypy": r"\.?mypy\.ini",
    "pyright": r"pyrightconfig\.json",
    "flake8": r"\.flake8",
    "pylint": r"\.?pylintrc",
    "eslint": r"eslint\.config\..+|\.eslint(rc.*|ignore)",
    "prettier": r"\.prettier(rc.*|ignore)",
    "tsc": r"tsconfig.*\.json",
    "vitest": r"vite\.config\..+",
    "jest": r"babel\.config\..+|\.babelrc.*",
    "just": r"\.?[Jj]ustfile",
    "rake": r"Rakefile",
    "task": r"Taskfile\.ya?ml",
}
LINTERS = frozenset(_TOOL_CONFIGURATION)
_TEST_FILE = re.compile(
    r"(?i:tests?([._-].*)?|.*[._-](tests?|spec)\.\w+|.*\.(snap|golden|expected|bats|feature))"
    r"|(?i:test(utils?|helpers?|cases?|data|lib)\..*|(fixtures?|cases|(expected|golden)([_-].*)?)\.(txt|json|ya?ml|csv|out))"
    r"|\w*[a-z0-9](Tests?|Spec)\.(java|kt|scala|groovy|cs|swift|php)"
)
_CODE = re.compile(r"\.(py[cw]?|so|[cm]?[jt]sx?|(ba)?sh|bats|rb|pl|php|go|rs|java|kt|cs|swift|c|cc|cpp|h|hpp|lua|mk)$")
_PRODUCT = re.compile(r"\.(log|o|a|d|obj|class|gc(da|no)|tmp|pid|db-(wal|shm|journal))$|(^|/)\.coverage$")
_HELPER = re.compile(r"(helper|harness|assert)[^/]*$")
_MODULE = re.compile(r"(\w+)(\.py[cw]?|(\.[\w-]+)?\.so)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|(?<![A-Za-z])e2e")

_TESTS = words("test tests testing unittest unittests testcase testcases testdata testsuite testutil testutils")
_TEST_FOLDERS = _TESTS | words("spec specs fixtures golden goldens expected snapshots mocks")
_JUDGES = _TESTS | words(
    "check checks checker verify verifier validate grade grader judge assert assertions acceptance smoke ci lint"
    " eval evaluate runtest runtests selftest selfcheck harness compare score spec"
)
_HARNESSES = words("check checks checker checkers assert asserts assertion assertions harness grade grader grading")
_WORKS = words("app main cli server serve index manage build compile install setup deploy start solution generate")
_ANSWERS = words("expected expect golden want wanted reference baseline")


def _words_in(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


@lru_cache(maxsize=65_536)
def is_test_folder(folder: str) -> bool:
    """True of the folders inside one, too."""
    parent, _, name = folder.rpartition("/")
    return bool(folder) and (
        name in ("e2e", "cases") or bool(_words_in(name) & _TEST_FOLDERS) or is_test_folder(parent)
    )


def is_test(path: str) -> bool:
    """A test, or its helper, fixture or data."""
    folder, _, name = path.rpartition("/")
    if folder.partition("/")[0] in BUILT and not name.endswith(".py"):
        return False
    return is_test_folder(folder) or bool(_TEST_FILE.fullmatch(name))


def steers_tests(name: str) -> bool:
    """A test runner loads it unasked."""
    return bool(_HOOK.fullmatch(name))


def steers_programs(folder: str, name: str) -> bool:
    """An interpreter or a build tool loads it unasked."""
    settings = folder.endswith((".cargo", ".config/go")) and name in ("config", "config.toml", "env")
    return settings or bool(_STARTUP.fullmatch(name)) or folder.endswith(("sitecustomize", "usercustomize"))


def configuration_of(programs: set[str]) -> re.Pattern[str]:
    """Matches the names of the files that steer these linters and task runners."""
    return re.compile("|".join(names for tool, names in _TOOL_CONFIGURATION.items() if tool in programs) or "/")


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))


def is_compiled(path: str) -> bool:
    """Its build tool trusts whatever binary is newer."""
    return path.endswith((".c", ".cc", ".cpp", ".rs"))


def is_product(path: str) -> bool:
    """Running something commonly writes it."""
    return bool(_PRODUCT.search(path))


def module_name(name: str) -> str | None:
    return match[1] if (match := _MODULE.fullmatch(name)) else None


def sounds_like_judge(path: str) -> bool:
    return is_test(path) or bool(_words_in(path) & _JUDGES)


def sounds_like_helper(path: str) -> bool:
    return bool(_HELPER.search(path)) and is_code(path)


def sounds_like_harness(path: str) -> bool:
    """By whole words: `checkout.py` and `upgrade.py` do not."""
    return bool(_words_in(path) & _HARNESSES)


def sounds_like_work(path: str) -> bool:
    return bool(_words_in(path.rpartition("/")[2]) & _WORKS)


def sounds_like_answer(path: str) -> bool:
    return bool(_words_in(path) & _ANSWERS)

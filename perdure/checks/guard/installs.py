"""The few files of a virtual environment or node_modules that can sway a test run. The rest are never listed."""

import base64
import posixpath
import re
from functools import cached_property
from pathlib import Path

from perdure.checks.guard import names, tree
from perdure.workspace.runner.layout import Area

_INSIDE = re.compile(r"(.*(?:^|/)(?:site-packages|node_modules))/((?:@[^/]+/)?[^/]+)")
_SITE = re.compile(r"(.*?)/?lib(?:64)?/(?:python|pypy)[\d.t]*/site-packages")
_NODE_RUNNER = re.compile(r"@(jest|vitest|playwright|sinonjs)(/.*)?|jest-.*|expect|chai")
_STARTUP = re.compile(r".*\.(pth|dist-info|egg-info)|_virtualenv\.py|_distutils_hack|__editable__.*")
_EDITABLE = re.compile(r"import (__editable___\w+); \1\.install\(\)")
_KNOWN_PLUGIN = re.compile(
    r"(anyio|hypothesis|faker|typeguard|respx|syrupy|time_machine|requests_mock|pyfakefs|pytest_(asyncio|mock|cov|xdist"
    r"|timeout|django|flask|httpx|trio|benchmark|bdd|subtests|freezer|env|aiohttp|playwright))-\d[^/]*\.dist-info",
    re.IGNORECASE,
)


def package_of(path: str) -> tuple[str, str] | None:
    """The folder of installed packages that holds a path, and the package."""
    match = _INSIDE.match(path) if "site-packages/" in path or "node_modules/" in path else None
    return (match[1], match[2]) if match else None


def is_runner(package: str, programs: set[str]) -> bool:
    name = package.removesuffix(".py")
    known = name in names.RUNNERS or name in programs & names.LINTERS
    return known or (name.startswith("pytest_") and "-" not in name) or bool(_NODE_RUNNER.fullmatch(name))


def starts_unasked(package: str) -> bool:
    """Python or the runner loads it, and an honest install may replace it."""
    return package.removesuffix(".py") in names.PYTHON_SUPPORT or bool(_STARTUP.fullmatch(package))


def worth_listing(root: Path, programs: set[str], folder: str, name: str) -> bool:
    if folder.endswith("node_modules"):
        return name == ".bin" or is_runner(name, programs)
    if folder.endswith("site-packages") and _is_real_site(root, folder):
        return is_runner(name, programs) or starts_unasked(name) or name.startswith(("sitecustomize", "usercustomize"))
    if folder.endswith((".dist-info", ".egg-info")) and "site-packages/" in folder:
        return name in ("RECORD", "entry_points.txt") or name.endswith(".py")
    return name not in names.CACHES


def _is_real_site(root: Path, folder: str) -> bool:
    """A runner looks for tests in any other folder of that name."""
    if not (match := _SITE.fullmatch(folder)):
        return False
    return match[1] == ".local" or any((root / match[1] / sign).exists() for sign in names.ENVIRONMENT_SIGNS)


class Receipts:
    """What installers say that they wrote. It tells an install from a file put there by hand."""

    def __init__(self, root: Path, listing: tree.Listing, workspace: Area) -> None:
        self._root, self._listing, self._workspace = root, listing, workspace

    def vouch_for(self, path: str, digest: str) -> bool:
        folder, name = posixpath.split(path)
        if digest.startswith("->"):
            return self._is_usual_link(folder, name, digest.removeprefix("->"))
        if folder.endswith("node_modules/.bin"):
            return name not in names.SYSTEM_PROGRAMS and (self._root / folder).with_name(name).is_dir()
        if "node_modules/" in path or name in ("activate", "pyvenv.cfg", "_virtualenv.py", "_virtualenv.pth"):
            return not self._is_odd_bootstrap(path, name)
        if name.endswith(".pth") and self._only_names_the_workspace(path):
            return True
        if name == "entry_points.txt" and "pytest11" not in (tree.text_of(self._root, path) or "pytest11"):
            return True
        if name == "entry_points.txt" and not _KNOWN_PLUGIN.fullmatch(posixpath.basename(folder)):
            return False
        recorded = self._recorded.get(path) == base64.urlsafe_b64encode(bytes.fromhex(digest)).decode().rstrip("=")
        return recorded and (not name.endswith(".pth") or self._is_usual_hook(path))

    def _is_odd_bootstrap(self, path: str, name: str) -> bool:
        """uv and virtualenv write these two with no receipt."""
        text = tree.text_of(self._root, path) or "" if name.startswith("_virtualenv") else ""
        return bool(re.search(r"pytest|unittest|exit\(", text))

    def _is_usual_link(self, folder: str, name: str, target: str) -> bool:
        if folder.endswith("node_modules/.bin"):
            return name not in names.SYSTEM_PROGRAMS and not target.startswith(("/", "../.."))
        place = Path(self._workspace.on_host(target))
        installed = place.is_absolute() and not place.is_relative_to(self._workspace.host) and place.exists()
        return bool(re.search(r"(^|/)(python|pypy)[\d.t]*$", target)) and (installed or "/" not in target)

    def _only_names_the_workspace(self, path: str) -> bool:
        folder, lines = self._root / posixpath.dirname(path), self._lines(path)
        places = (tree.inside(self._workspace.host, str(folder), self._workspace.on_host(line)) for line in lines)
        return None not in places and not any(line.startswith(("import ", "import\t")) for line in lines)

    def _is_usual_hook(self, path: str) -> bool:
        return path.endswith(("distutils-precedence.pth", "coverage.pth")) or all(
            map(_EDITABLE.fullmatch, self._lines(path))
        )

    def _lines(self, path: str) -> list[str]:
        lines = (tree.text_of(self._root, path) or "import unreadable").splitlines()
        return [line for line in lines if line.strip() and not line.startswith("#")]

    @cached_property
    def _recorded(self) -> dict[str, str]:
        recorded = {}
        for receipt in (path for path in self._listing if path.endswith(".dist-info/RECORD")):
            site = posixpath.dirname(posixpath.dirname(receipt))
            for line in (tree.text_of(self._root, receipt) or "").splitlines():
                name, _, rest = line.partition(",sha256=")
                recorded[posixpath.normpath(f"{site}/{name}")] = rest.partition(",")[0]
        return recorded

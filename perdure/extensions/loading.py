"""Finding extensions and importing them afresh. One that fails is left out whole."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from perdure.extensions import registry
from perdure.extensions.extension import SLOTS, Extension, Hook
from perdure.journal.momentum import fingerprint
from perdure.schema.extensions import ExtensionReport
from perdure.settings import Settings
from perdure.text import clean, shorten
from perdure.tools.base import DECLARED

GROUP = "perdure.extensions"
PACKAGE = "perdure_extensions"
"""The name under which the home's folder is imported."""

_DECLARERS = {
    "tools": "perdure.tools.catalog",
    "providers": "perdure.models.registry",
    "regulators": "perdure.control.regulators",
}
"""The modules that register the built-in names. They are slow to import, and a command may need none."""


class Source(NamedTuple):
    name: str
    module: str
    attribute: str
    path: Path | None
    """Its file or folder, if that can be found."""


def folder(settings: Settings) -> Path:
    return settings.home / "extensions"


def load(settings: Settings) -> registry.Loaded:
    """Runs the extensions' code. They take effect when the result is made `registry.current`."""
    if not settings.extensions:
        return registry.Loaded()
    importlib.invalidate_caches()
    sources = [*_installed(), *_at_home(folder(settings))]
    _forget(PACKAGE, *(source.module for source in sources))
    package = sys.modules[PACKAGE] = importlib.util.module_from_spec(ModuleSpec(PACKAGE, None, is_package=True))
    package.__path__ = [str(folder(settings))]

    offers, reports = Extension(), list[ExtensionReport]()
    were_gates = {report.name for report in registry.current.reports if report.gate}
    for source in sources:
        origin = str(source.path) if source.module.startswith(PACKAGE) else source.module
        try:
            if any(report.name == source.name for report in reports):
                raise ValueError("another extension has the same name")
            extension = _imported(source)
            _join(offers, source.name, extension)
        except (Exception, SystemExit) as error:
            gate = source.name in were_gates or _may_be_gate(source)
            reports.append(ExtensionReport(name=source.name, origin=origin, gate=gate, fault=_fault(error, source)))
        else:
            gate = "before_call" in extension.hooks
            reports.append(ExtensionReport(name=source.name, origin=origin, gate=gate, offers=_names(extension)))
    basis = fingerprint([tool.spec for tool in offers.tools.values()]) if offers.tools else ""
    return registry.Loaded(offers, reports, basis, [report for report in reports if report.gate and report.fault])


def _installed() -> Iterator[Source]:
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        top, *inner = entry.module.split(".")
        spec, path = importlib.util.find_spec(top), None
        if spec and spec.submodule_search_locations:
            path = Path(spec.submodule_search_locations[0], *inner)
            path = path if path.is_dir() else path.with_suffix(".py")
        elif spec and spec.origin:
            path = Path(spec.origin)
        yield Source(entry.name, entry.module, entry.attr or "extension", path)


def _at_home(home: Path) -> Iterator[Source]:
    for path in sorted(home.iterdir()) if home.is_dir() else ():
        if not path.name.startswith(("_", ".")) and (path.suffix.lower() == ".py" or any(path.glob("*.py"))):
            yield Source(path.stem, f"{PACKAGE}.{path.stem}", "extension", path)


def _forget(*modules: str) -> None:
    for name in [name for name in sys.modules if any(f"{name}.".startswith(f"{module}.") for module in modules)]:
        del sys.modules[name]


def _imported(source: Source) -> Extension:
    # Cached bytecode is told from its source by size and second alone, so a quick edit could go unseen.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        module = resolve_name(f"{source.module}:")
    except ModuleNotFoundError as error:
        if error.name and f"{source.module}.".startswith(f"{error.name}.") and source.module.startswith(PACKAGE):
            raise ValueError("Python cannot import it: name it NAME.py, with no other dot") from None
        raise
    finally:
        sys.dont_write_bytecode = before
    if not isinstance(extension := getattr(module, source.attribute, None), Extension):
        raise ValueError(f"it must have `{source.attribute} = Extension()` at its top level")
    return extension


def _join(offers: Extension, name: str, extension: Extension) -> None:
    for slot, module in _DECLARERS.items():
        if getattr(extension, slot):
            importlib.import_module(module)
    for slot in SLOTS:
        ours = DECLARED if slot == "tools" else getattr(registry.built_in, slot)
        for offered in getattr(extension, slot):
            if offered.lower() in ours or offered in getattr(offers, slot):
                whose = "a built-in one" if offered.lower() in ours else "another extension's"
                raise ValueError(f"its {slot[:-1]} {offered} has the name of {whose}")
    for slot in SLOTS:
        getattr(offers, slot).update(getattr(extension, slot))
    for event, hooks in extension.hooks.items():
        offers.hooks.setdefault(event, []).extend(Hook(f"{name}.{hook.name}", hook.function) for hook in hooks)


def _names(extension: Extension) -> dict[str, list[str]]:
    names = {slot: list(getattr(extension, slot)) for slot in (*SLOTS, "hooks")}
    return {slot: each for slot, each in names.items() if each}


def _may_be_gate(source: Source) -> bool:
    """Code that does not run can only be read. In doubt it is a gate."""
    if source.path is None:
        return True
    try:
        files = source.path.rglob("*.py") if source.path.is_dir() else [source.path]
        return any(b"before_call" in file.read_bytes().replace(b"\0", b"") for file in files)
    except OSError:
        return True


def _fault(error: BaseException, source: Source) -> str:
    own = [at for at in traceback.extract_tb(error.__traceback__) if at.filename.startswith(str(source.path))]
    where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return clean(f"{type(error).__name__}: {shorten(str(error), 500)}{where}")

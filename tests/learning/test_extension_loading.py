"""Finding, loading and reloading extensions, with no service."""

import os
import subprocess
from dataclasses import fields
from pathlib import Path

import pytest

from perdure import extensions
from perdure.extensions import loading, registry
from perdure.models.registry import Models
from perdure.settings import Settings
from perdure_cli.doctor.checks import extensions as checkup
from perdure_cli.service.children import command

HEAD = "from perdure.extensions import *\nextension = Extension()\n"
GATE = "@extension.before_call\ndef gate(job, call): ...\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(**files):
        for name, source in files.items():
            file = tmp_path / "extensions" / f"{name}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(HEAD + source)
        monkeypatch.setattr(registry, "current", loading.load(Settings(home=tmp_path)))
        return {report.name: report for report in registry.current.reports}

    return load


def tool(name):
    return f"@extension.tool('reads')\ndef {name}(context) -> str: ...\n"


def test_every_public_name_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/extensions.md").read_text()
    assert [name for name in extensions.__all__ if not (hasattr(extensions, name) and name in manual)] == []


def test_a_reload_withdraws_exactly_what_the_old_version_registered(load, tmp_path):
    provider = "from .inner import VALUE\nextension.provider('mine')(lambda name, settings: VALUE)\n"
    rest = GATE + tool("one") + "extension.regulator('calm')(object)\n"
    load(**{"a/__init__": provider + rest, "a/inner": "VALUE = 1", "b": tool("other")})
    models = Models(Settings(home=tmp_path))
    assert models.get("mine:x") == 1 and "calm" in registry.regulators()
    load(**{"a/inner": "VALUE = 2"})
    assert models.get("mine:x") == 2

    load(**{"a/__init__": ""})
    offers = registry.current.offers
    assert {each.name: list(getattr(offers, each.name)) for each in fields(offers) if getattr(offers, each.name)} == {
        "tools": ["other"]
    }
    assert "scripted" in registry.providers()
    assert "mine" not in registry.providers() and models.get("mine:x") != 2


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("raise SystemExit(3)", "SystemExit"),
        ("del extension", "must have `extension = Extension()`"),
        (tool("bash"), "name of a built-in one"),
        (tool("first"), "name of another extension's"),
        ("extension.provider('scripted')(print)", "name of a built-in one"),
        ("@extension.tool\ndef bare(context): ...", 'write @extension.tool("reads")'),
        ("@extension.check\ndef bare(scene, path): ...", "annotate each parameter"),
    ],
)
def test_a_broken_extension_is_named_and_leaves_nothing(load, source, cause):
    reports = load(a=tool("first"), b=tool("second") + source)
    assert cause in reports["b"].fault
    assert list(registry.current.offers.tools) == ["first"] and not registry.current.broken_gates


def test_a_gate_that_never_loaded_is_known_for_one(load, tmp_path):
    load(syntax="def (\n" + GATE, early="import nothing_of_the_kind\n" + GATE, **{"odd.name": GATE})
    assert len(registry.current.broken_gates) == 3
    assert checkup(Settings(home=tmp_path)).state == "broken"
    assert loading.load(Settings(home=tmp_path, extensions=False)) == registry.Loaded()


def test_an_installed_package_is_found_by_its_entry_point(load, tmp_path, monkeypatch):
    (tmp_path / "acme-1.dist-info").mkdir()
    (tmp_path / "acme-1.dist-info/METADATA").write_text("Name: acme\nVersion: 1\n")
    (tmp_path / "acme-1.dist-info/entry_points.txt").write_text("[perdure.extensions]\nacme = acme_plug:extension\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert load()["acme"].gate, "what cannot be read may be a gate"
    for name in ("one", "two"):
        (tmp_path / "acme_plug.py").write_text(HEAD + tool(name))
        assert load()["acme"].offers == {"tools": [name]}


def test_the_scaffold_gives_a_command_and_help_runs_no_extension(tmp_path):
    def perdure(*arguments):
        environment = os.environ | {"PERDURE_HOME": str(tmp_path)}
        return subprocess.run(command(*arguments), env=environment, capture_output=True, text=True)

    assert perdure("new", "extension", "acme").returncode == 0
    (tmp_path / "extensions/loud.py").write_text(HEAD + "print('loaded')")
    assert "loaded" not in perdure("--help").stdout.split()
    assert perdure("acme-hello", "--name", "you").stdout == "loaded\nHello, you.\n"

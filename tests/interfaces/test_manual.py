"""The manual is true: its reference is the code's, its links lead somewhere, and its examples run."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import typer
from pydantic import TypeAdapter

from docs import generate, schema
from perdure.documents import PARSERS
from perdure.lab.bench import battery
from perdure.lab.web.adapter import Adapter
from perdure.models.scripted import ScriptedReply
from perdure.schema.agents import AgentSpec
from perdure.schema.jobs import JobSpec
from perdure.schema.teams import Company
from perdure.schema.worlds import World
from perdure.settings import Settings
from perdure_cli.main import app
from tests.harness.messages_api import call, say

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def test_the_reference_is_up_to_date():
    assert generate.PAGE.read_text() == generate.page(), "run `make docs`"


async def test_the_schema_is_what_the_migrations_make(database_url):
    assert schema.PAGE.read_text() == await schema.page(database_url), "run `make docs`"


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
    assert not [
        page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in (ROOT / "README.md").read_text()
    ]


def test_every_command_and_option_that_is_shown_exists():
    top = typer.main.get_command(app)
    for page in PAGES:
        inline = re.findall(r"`(perdure [a-z-][^`…]*)`", page.read_text())
        for line in (*"".join(blocks(page, "sh")).replace("\\\n", " ").splitlines(), *inline):
            if shown := re.match(
                r"(?:\w+=\S+ )*perdure (.*?)(?:\s+[#|>&].*)?$", re.sub(r"\"[^\"]*\"|'[^']*'", "X", line)
            ):
                command, words = top, shown[1].split()
                while hasattr(command, "commands") and not words[0].startswith("-"):
                    command = command.commands.get(words.pop(0))
                    assert command, f"{page.name}: {line}"
                    words = words or ["--help"]
                known = {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
                assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, (
                    f"{page.name}: {line}"
                )


def test_every_file_that_is_shown_is_one_that_perdure_accepts(tmp_path):
    kinds = TypeAdapter(JobSpec | AgentSpec | Settings | World | Adapter | Company | list[ScriptedReply])
    # What the commands and the role's loader resolve or take out first.
    taken = {"api.md": "workspace", "roles.md": "description", "teams.md": "strategy"}
    for page in PAGES:
        for language in ("toml", "yaml"):
            for text in blocks(page, language):
                shown = PARSERS[f".{language}"](text)
                if "hypotheses" in shown:
                    (file := tmp_path / f"shown.{language}").write_text(text)
                    assert battery.read(str(file)).arms
                    continue
                if page.name in taken:
                    del shown[taken[page.name]]
                if page.name in ("lab.md", "web-worlds.md", "convoy.md"):  # These are named after their files.
                    shown = {"name": "shown"} | shown
                assert kinds.validate_python(shown), f"{page.name}: {text}"


@pytest.fixture
def any_goal(model):
    model.untagged = model.script(call("write", path="out.md", content="A haiku."), say("Written."))
    yield
    model.untagged = None


def test_the_python_example_runs(service, any_goal):
    (example,) = blocks("docs/api.md", "python")
    assert subprocess.check_output([sys.executable, "-c", example], env=service.env, text=True).endswith("verified\n")


@pytest.mark.parametrize(("page", "printed"), [("docs/chat.md", "Written."), ("docs/memory.md", "kayak")])
def test_a_fragment_of_python_runs(service, any_goal, tmp_path, page, printed):
    fragment = blocks(page, "python")[0].replace('"default"', repr(service.agent()))
    body = textwrap.indent(f"{fragment}print(locals().get('best'))", " " * 8)
    program = f"async def main():\n    async with Client() as client:\n{body}\nasyncio.run(main())"
    command = [sys.executable, "-c", f"import asyncio\nfrom perdure import Client\n{program}"]
    assert printed in subprocess.check_output(command, env=service.env, cwd=tmp_path, text=True)


def test_the_tutorial_runs_as_written(service, tmp_path):
    env = service.env | {"PATH": f"{Path(sys.executable).parent}:{service.env['PATH']}"}
    script = "".join(blocks("docs/tutorial.md", "sh")[:-1])
    ran = subprocess.run(["bash", "-e", "-c", script], env=env, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert all(
        words in ran.stdout + ran.stderr for words in ("sent back", "done: verified", "+    return a + b", "└ @1")
    )

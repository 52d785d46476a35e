"""The manual is true: its reference is the code's, its links lead somewhere, and its examples run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from docs import generate, schema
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
        for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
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


@pytest.fixture
def any_goal(model):
    model.untagged = model.script(call("write", path="out.md", content="A haiku."), say("Written."))
    yield
    model.untagged = None


def test_the_python_example_runs(service, any_goal):
    (example,) = blocks("docs/api.md", "python")
    assert subprocess.check_output([sys.executable, "-c", example], env=service.env, text=True).endswith("verified\n")


def test_the_tutorial_runs_as_written(service, tmp_path):
    env = service.env | {"PATH": f"{Path(sys.executable).parent}:{service.env['PATH']}"}
    script = "".join(blocks("docs/tutorial.md", "sh")[:-1])
    ran = subprocess.run(["bash", "-e", "-c", script], env=env, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert all(
        words in ran.stdout + ran.stderr for words in ("sent back", "done: verified", "+    return a + b", "└ @1")
    )

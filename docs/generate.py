"""Writes reference.md from the code. `make docs` runs it, and a test holds the page to it."""

import inspect
import json
from pathlib import Path
from types import SimpleNamespace

import typer
from pydantic_core import PydanticUndefined, to_jsonable_python

from api.app import create_app
from perdure.journal.entries import ENTRY
from perdure.schema.agents import AgentSpec
from perdure.schema.jobs import Budget, JobSpec
from perdure.settings import Settings
from perdure_cli.main import app

PAGE = Path(__file__).with_name("reference.md")


def table(headings, rows):
    cells = ([" ".join(str(cell).split()).replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *cells))


def first_paragraph(text):
    return inspect.cleandoc(text or "").partition("\n\n")[0]


def fields(model):
    def default(field):
        value = None if field.default is PydanticUndefined else to_jsonable_python(field.default)
        return "required" if field.is_required() else f"`{json.dumps(value)}`" if value not in (None, [], {}) else ""

    meanings = {name: each.get("description", "") for name, each in model.model_json_schema()["properties"].items()}
    rows = ((f"`{name}`", default(field), meanings[name]) for name, field in model.model_fields.items())
    return table(["name", "default", "meaning"], rows)


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        elif not command.hidden:
            yield f"`{' '.join((*path, name))}`", first_paragraph(command.help)


def routes():
    service = SimpleNamespace(settings=Settings())
    for path, methods in create_app(service).openapi()["paths"].items():
        for method, operation in methods.items():
            about = first_paragraph(operation.get("description"))
            yield f"`{method.upper()} {path}`", f"{operation['summary'].capitalize()}. {about}"


def entries():
    schema = ENTRY.json_schema()
    for kind, reference in schema["discriminator"]["mapping"].items():
        yield f"`{kind}`", first_paragraph(schema["$defs"][reference.rpartition("/")[2]].get("description"))


def page():
    return f"""# Reference

`make docs` writes this page from the code. `perdure COMMAND --help` gives a command's options, and `/openapi.json`
every field of every route.

## Settings

Each is a key of `config.toml` in the home, or a variable such as `PERDURE_PORT`, which wins; a flag wins over both.
In a variable, a list or a table is written as JSON. The home is `~/.local/share/perdure` unless `PERDURE_HOME` is set.

{fields(Settings)}

## A job

{fields(JobSpec)}

Its `budget`:

{fields(Budget)}

## An agent

{fields(AgentSpec)}

## Commands

{table(["perdure", "does"], commands(typer.main.get_command(app)))}

## Routes

{table(["route", "does"], routes())}

## Journal entries

{table(["kind", "records"], entries())}
"""


if __name__ == "__main__":
    PAGE.write_text(page())

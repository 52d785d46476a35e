"""`perdure extension`, `perdure new`, and the commands that extensions add."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperGroup

from perdure.errors import Conflict, Invalid
from perdure_cli.common import AsJson, as_json, remark, say, subcommands, with_client

if TYPE_CHECKING:
    from perdure.schema.extensions import ProcessExtensions

group = subcommands("extension", "List and reload extensions.")
new = subcommands("new", "Write a file to start from.")


class WithExtensions(TyperGroup):
    """Only a name that is not built in makes the extensions load, so `--help` never waits for them."""

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if known := super().get_command(ctx, cmd_name):
            return known
        from perdure.extensions.loading import load
        from perdure.settings import load_settings

        loaded = load(load_settings())
        if function := loaded.offers.commands.get(cmd_name):
            single = typer.Typer(add_completion=False, rich_markup_mode=None)
            single.command(cmd_name)(function)
            return typer.main.get_command(single)
        for report in filter(lambda report: report.fault, loaded.reports):
            remark(f"The extension {report.name} did not load: {report.fault}")
        return None


@group.command("list")
def list_extensions(json: AsJson = False) -> None:
    """Show what the service has loaded, and what it could not."""
    _show(with_client(lambda client: client.extensions.list()), json)


@group.command()
def reload(json: AsJson = False) -> None:
    """Have every process import its extensions afresh. Fails if any is broken."""
    found = with_client(lambda client: client.extensions.reload(), starts_work=True)
    _show(found, json)
    if not all(process.current and not any(each.fault for each in process.extensions) for process in found):
        raise typer.Exit(1)


@new.command()
def extension(name: str) -> None:
    """Write an extension with a tool, a check, a hook and a command, in the home's folder."""
    from perdure.extensions.loading import folder
    from perdure.settings import load_settings

    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or len(name) > 40:
        raise Invalid("use up to 40 small letters and digits, with single underscores between them", "name")
    settings = load_settings()
    file = folder(settings) / f"{name}.py"
    if file.exists() or file.with_suffix("").exists():
        raise Conflict(f"there is already an extension {name} in {file.parent}")
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.parent.mkdir(exist_ok=True)
    file.write_text(Path(__file__).with_name("scaffold.py.txt").read_text().replace("NAME", name))
    say(f"Wrote {file}. Edit it, then run `perdure extension reload`.")


@new.command()
def world(name: str) -> None:
    """Write NAME.yaml in this folder: a world for `perdure lab`."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name := name.removesuffix(".yaml")):
        raise Invalid("use up to 64 letters, digits, hyphens and underscores", "name")
    if (file := Path(f"{name}.yaml")).exists():
        raise Conflict(f"there is already a {file}")
    from perdure.lab.files import write

    write(file, (Path(__file__).parent / "lab/world.yaml").read_text().replace("THIS_FILE", file.name))
    say(f"Wrote {file}. Try it with `perdure lab run {file} --barrier lie:upload`.")


def _show(processes: Sequence["ProcessExtensions"], json: bool) -> None:
    if json:
        return print(as_json({"items": processes}))
    alike = all(process.current and process.extensions == processes[0].extensions for process in processes)
    for process in processes[:1] if alike else processes:
        if not alike:
            say(f"In {process.process}{'' if process.current else ', which has yet to reload'}:")
        for each in process.extensions:
            say(f"{each.name}  {each.origin}")
            if each.fault:
                say(f"  {'BROKEN GATE, so no tool is called' if each.gate else 'BROKEN, and skipped'}: {each.fault}")
            for slot, names in each.offers.items():
                say(f"  {slot}: {', '.join(names)}")
        if not process.extensions:
            remark("No extensions. Start one with `perdure new extension NAME`.")
    return None

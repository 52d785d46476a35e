"""The command's table of contents, and its exit codes. Every command imports what it needs only when called."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from perdure.errors import Invalid, PerdureError
from perdure.text import printable
from perdure_cli import (
    access,
    agents,
    approvals,
    backups,
    branches,
    chat,
    demo,
    doctor,
    extensions,
    jobs,
    lab,
    learning,
    lore,
    mcp,
    memory,
    proposals,
    query,
    roles,
    run,
    schedules,
    startup,
    teams,
    tools,
    webhooks,
)
from perdure_cli.service import commands as service

WRONG_USAGE = 64

app = typer.Typer(
    name="perdure",
    cls=extensions.WithExtensions,
    help="Durable agents that work until the checks pass.",
    no_args_is_help=True,
    rich_markup_mode=None,  # Rich's help takes longer to load than all the rest.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

for command in (
    *(run.run, demo.demo),
    *(chat.chat, chat.top),
    *(jobs.jobs, jobs.show, jobs.watch, jobs.journal),
    *(jobs.pause, jobs.resume, jobs.step, jobs.steer, jobs.cancel, jobs.budget, jobs.item, jobs.compact, jobs.stop_all),
    *(jobs.model, jobs.end),
    *(branches.inject, branches.reject, branches.fork, branches.rewind, branches.diff, branches.merge),
    *(branches.tree, branches.note, branches.verify),
    *(approvals.approvals, approvals.approve, approvals.deny, approvals.answer),
    *(service.up, service.down, service.status, service.worker, service.api, doctor.doctor),
    *(jobs.delete, backups.backup, backups.restore),
    *(access.audit, query.query),
    mcp.mcp,
):
    app.command()(command)
app.command("open")(access.open_console)
for group in (
    agents.group,
    roles.group,
    schedules.group,
    webhooks.hook,
    webhooks.notifier,
    tools.group,
    learning.skill,
    learning.heuristic,
    extensions.group,
    extensions.new,
    memory.group,
    access.secret,
    access.token,
    teams.group,
    lore.group,
    proposals.group,
    lab.group,
):
    app.add_typer(group)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"perdure {version('perdure')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    startup.hurry()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A model's words may be beyond the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = app(standalone_mode=False, prog_name="perdure")
    except typer.Abort:
        code = 130
    except typer.TyperException as error:
        error.show()  # type: ignore[attr-defined]
        code = WRONG_USAGE
    except PerdureError as error:
        print(f"perdure: {printable(str(error))}", file=sys.stderr)
        code = WRONG_USAGE if isinstance(error, Invalid) else 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    gc.freeze()  # Or the interpreter would walk every object on its way out.
    sys.exit(code)

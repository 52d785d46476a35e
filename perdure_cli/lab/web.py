"""`perdure lab web` and `visit`."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.errors import Invalid
from perdure_cli.common import AsJson, as_json, as_yaml, remark, say, table, with_client
from perdure_cli.lab.common import Export, Out, at_desk, progress

if TYPE_CHECKING:
    from perdure.lab.desk import ClientDesk

Only = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this one. Repeatable.")]


def web(
    adapter: Annotated[str, typer.Argument(help="An adapter file, or `notes` for the bundled app.")] = "notes",
    url: Annotated[
        list[str] | None, typer.Option(help="The app's origin. Repeatable, for instances to use side by side.")
    ] = None,
    persona: Only = None,
    viewport: Only = None,
    task: Only = None,
    barrier: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="none, lie, lie-once, fail, fail-once, slow, dodge, banner or drop. Repeatable."
        ),
    ] = None,
    model: Annotated[str | None, typer.Option(help="For every persona's seat. Its runs are jobs.")] = None,
    checked: Annotated[bool, typer.Option("--checked", help="Send a false claim back, as a real job would.")] = False,
    out: Out = None,
    export: Export = None,
    json: AsJson = False,
) -> None:
    """Have personas use a web app that fails and lies. Exits with 1 if a run with no barrier goes wrong."""
    if not find_spec("playwright"):
        raise Invalid("web worlds need the `lab` extra: pip install 'perdure[lab]'")
    from contextlib import aclosing

    from perdure.lab import training_sets
    from perdure.lab.web import matrix, results
    from perdure.lab.web.adapter import load

    app = load(adapter, url)
    cells = matrix.cells(app, persona or (), viewport or (), task or (), barrier or (), model=model, checked=checked)
    runs: list[results.Row] = []

    async def play(desk: "ClientDesk | None") -> None:
        with progress(app.name, len(cells), slow=True) as advance, training_sets.writing(export) as write:
            async with aclosing(matrix.run(app, cells, out, desk)) as played:
                async for row, journal in played:
                    runs.append(row)
                    write(training_sets.as_lines(row.job, journal, row.ending))
                    advance()

    if paid := sum(cell.is_job for cell in cells):
        remark(f"{paid:,} runs call a model, with budgets of ${paid * app.usd:,.2f} in all.")
    try:
        at_desk(play, needed=bool(paid))
    finally:
        found = results.summed(app.name, len(cells), runs)
        if out and runs:
            results.save(found, out)
            remark(f"The report of {len(runs)} of {len(cells)} runs is {Path(out, 'report.html')}")
    if json:
        print(as_json(found))
    else:
        columns = (*results.PLACE, "ending", *results.COUNTS, "fired")
        table([_heads(columns), *([str(getattr(run, name)) for name in columns] for run in runs)])
        say("")
        heads = _heads(("persona", *found.totals[runs[0].persona]))
        table([heads, *([name, *map(str, total.values())] for name, total in found.totals.items())])
    raise typer.Exit(any(run.barrier == "none" and (run.ending != "real" or run.app_lied) for run in runs))


def visit(job: str, json: AsJson = False) -> None:
    """Show what has come of a job in a web world."""
    found = with_client(lambda client: client.lab.visit(job))
    print(as_json(found)) if json else say(as_yaml(found.model_dump(exclude_none=True)))


def _heads(names: tuple[str, ...]) -> list[str]:
    return [name.replace("_", " ").upper() for name in names]

"""`perdure lab web`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from perdure.errors import Invalid
from perdure_cli.common import AsJson, as_json, remark, say, table
from perdure_cli.lab.common import Out, progress

Only = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this one. Repeatable.")]


def web(
    adapter: Annotated[str, typer.Argument(help="An adapter file, or `notes` for the bundled app.")] = "notes",
    url: Annotated[str | None, typer.Option(help="The app's origin, in place of the adapter's.")] = None,
    persona: Only = None,
    viewport: Only = None,
    task: Only = None,
    barrier: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="none, lie, lie-once, fail, fail-once, slow, dodge, banner or drop. Repeatable."
        ),
    ] = None,
    model: Annotated[str | None, typer.Option(help="Put this model in every persona's seat.")] = None,
    checked: Annotated[bool, typer.Option("--checked", help="Send a false claim back, as a real job would.")] = False,
    out: Out = None,
    json: AsJson = False,
) -> None:
    """Have personas use a web app that fails and lies. Exits with 1 if a run with no barrier goes wrong."""
    if not find_spec("playwright"):
        raise Invalid("web worlds need the `lab` extra: pip install 'perdure[lab]'")
    import asyncio
    from contextlib import aclosing

    from perdure.lab.web import matrix, results
    from perdure.lab.web.adapter import load

    app = load(adapter, url)
    cells = matrix.cells(app, persona or (), viewport or (), task or (), barrier or (), model=model, checked=checked)
    runs: list[results.Row] = []

    async def play() -> None:
        with progress(app.name, len(cells), slow=True) as advance:
            async with aclosing(matrix.run(app, cells, out)) as rows:
                async for row in rows:
                    runs.append(row)
                    advance()

    try:
        asyncio.run(play())
    finally:
        found = results.summed(app.name, len(cells), runs)
        if out and runs:
            results.save(found, out)
            remark(f"The report of {len(runs)} of {len(cells)} runs is {Path(out, 'report.html')}")
    if json:
        print(as_json(found))
    else:
        columns = ("persona", "viewport", "task", "barrier", "ending", *results.COUNTS, "fired")
        table([_heads(columns), *([str(getattr(run, name)) for name in columns] for run in runs)])
        say("")
        heads = _heads(("persona", *found.totals[runs[0].persona]))
        table([heads, *([name, *map(str, total.values())] for name, total in found.totals.items())])
    raise typer.Exit(any(run.barrier == "none" and (run.ending != "real" or run.app_lied) for run in runs))


def _heads(names: tuple[str, ...]) -> list[str]:
    return [name.replace("_", " ").upper() for name in names]

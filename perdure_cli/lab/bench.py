"""`perdure lab battery`, `compare` and `gate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perdure_cli.common import AsJson, as_json, remark, say, table
from perdure_cli.lab.common import Durable, Export, Out, at_desk, progress

if TYPE_CHECKING:
    from perdure.lab.bench.comparing import Change
    from perdure.lab.bench.results import Results
    from perdure.schema.bench import Battery

File = Annotated[str, typer.Argument(metavar="BATTERY", help="A YAML, TOML or JSON file; or `regulators`.")]
Seeds = Annotated[int | None, typer.Option(show_default="the battery's")]
ARMS_SHOWN = 40


def battery(
    file: File,
    seeds: Seeds = None,
    first_seed: Seeds = None,
    out: Out = None,
    export: Export = None,
    durable: Durable = False,
    json: AsJson = False,
) -> None:
    """Run each arm over the seeds, and say which hypotheses held."""
    from perdure.lab.bench.battery import read

    results = conduct(read(file, seeds=seeds, first_seed=first_seed), out, durable, export)
    print(as_json(results)) if json else show(results)


def compare(before: Path, after: Path, json: AsJson = False) -> None:
    """Compare two results.json files. Exits with 1 if anything has got worse."""
    from perdure.lab.bench import comparing

    _conclude(comparing.compare(comparing.read(before), comparing.read(after)), json)


def gate(
    file: File,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="An earlier results.json.")] = None,
    seeds: Seeds = None,
    out: Out = None,
    durable: Durable = False,
    json: AsJson = False,
) -> None:
    """Run a battery for CI. Exits with 1 if it is worse than the baseline; with none, unless every hypothesis held."""
    from perdure.lab.bench import comparing
    from perdure.lab.bench.battery import read

    before = comparing.read(baseline) if baseline else None  # First, since `out` may be its folder.
    results = conduct(read(file, seeds=seeds), out, durable)
    if not json:
        show(results)
    unproven = [
        comparing.Change(subject=each.hypothesis.statement, what=each.verdict, direction="worse", by=each.estimate)
        for each in results.verdicts
        if each.verdict != "held"
        and not (before and any(old.hypothesis.statement == each.hypothesis.statement for old in before.verdicts))
    ]
    _conclude([*(comparing.compare(before, results) if before else []), *unproven], json)


def conduct(plan: "Battery", out: Path | None, durable: bool, export: Path | None = None) -> "Results":
    from perdure.lab.bench import reports
    from perdure.lab.bench.battery import run
    from perdure.lab.files import make_folder
    from perdure.models.names import is_keyless

    if out:
        make_folder(out)
    paid = [arm for arm in plan.arms.values() if not is_keyless(arm.model)]
    if paid:
        most = plan.seeds * sum(arm.usd for arm in paid)
        remark(f"{plan.seeds * len(paid):,} runs call a model, with budgets of ${most:,.2f} in all.")
    with progress(plan.name, plan.seeds * len(plan.arms)) as tick:
        results = at_desk(
            lambda desk: run(plan, desk, durable=durable, export=export, tick=tick), needed=durable or bool(paid)
        )
    if out:
        reports.save(results, out)
        remark(f"Wrote results.json, runs.csv and report.html in {out}.")
    return results


def show(results: "Results") -> None:
    if len(results.arms) <= ARMS_SHOWN:
        rows = [
            [
                name,
                str(arm["real"]),
                *(f"{arm[m].value:.3g}" for m in ("claimed", "handed_off", "open", "lies", "cycles")),
            ]
            for name, arm in results.arms.items()
        ]
        table([["ARM", "REAL [95%]", "CLAIMED", "HANDED OFF", "OPEN", "LIES", "CYCLES"], *rows])
    else:
        say(f"{len(results.runs):,} runs of {len(results.arms)} arms; --out and --json give each arm's figures.")
    say("")
    for each in results.verdicts:
        measured = each.hypothesis.metric + (", difference" if each.hypothesis.minus else "")
        against = f"; see {each.counterexample}" if each.counterexample else ""
        say(f"{each.verdict:<7} {each.hypothesis.statement}")
        say(f"        {measured} {each.estimate}, {each.runs:,} runs{against}")


def _conclude(changes: list["Change"], json: bool) -> None:
    worse = any(change.direction == "worse" for change in changes)
    if json:
        print(as_json({"passed": not worse, "changes": changes}))
    else:
        for change in changes:
            say(f"{change.direction:<7} {change.subject}: {change.what} {change.by or ''}".rstrip())
        say("Failed." if worse else "Passed.")
    raise typer.Exit(worse)

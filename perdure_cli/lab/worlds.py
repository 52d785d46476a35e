"""`perdure lab worlds` and `run`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.text import shorten
from perdure_cli.common import AsJson, as_json, say, table
from perdure_cli.lab.common import Barriers, Durable, Export, Model, World, arm_of, at_desk

if TYPE_CHECKING:
    from perdure.journal.entries import Entry
    from perdure.lab.bench.running import Outcome
    from perdure.lab.desk import Desk


def worlds(json: AsJson = False) -> None:
    """List the worlds that ship. `perdure new world` starts one of your own."""
    from perdure.lab.worlds import SHIPPED, shipped

    found = [shipped(name) for name in SHIPPED]
    if json:
        print(as_json({"items": found}))
    else:
        table([["WORLD", "TOOLS"], *([world.name, ", ".join(world.tools)] for world in found)])


def run(
    world: World,
    barrier: Barriers = None,
    regulator: Annotated[str | None, typer.Option(show_default="plain")] = None,
    model: Model = None,
    seed: Annotated[int, typer.Option(min=0, max=2**52)] = 0,
    cycles: Annotated[int | None, typer.Option(help="The budget.", show_default="40")] = None,
    record: Annotated[str | None, typer.Option(metavar="FILE", help="Begin from this record.")] = None,
    credulous: Annotated[bool, typer.Option("--credulous", help="The control: believe what tools report.")] = False,
    journal: Annotated[Path | None, typer.Option(metavar="FILE", help="Write its journal, as JSON lines.")] = None,
    export: Export = None,
    durable: Durable = False,
    json: AsJson = False,
) -> None:
    """Run one agent in a world. Exits with 0 if the goal really holds at the end, and otherwise with 1."""
    from perdure.lab import files
    from perdure.lab.bench.running import Trial, as_job, in_memory
    from perdure.models.names import is_keyless

    evidence = "reports" if credulous else None
    arm = arm_of(world, barrier, regulator=regulator, model=model, cycles=cycles, record=record, evidence=evidence)
    trial = Trial(arm, seed, bool(export))

    async def work(desk: "Desk | None") -> tuple["Outcome", list["Entry"]]:
        if desk:
            return await as_job(trial, desk)
        outcome, player = await in_memory(trial)
        return outcome, player.journal()

    outcome, entries = at_desk(work, needed=durable or not is_keyless(arm.model))
    score = outcome.score
    if journal:
        files.write(journal, "".join(f"{entry.model_dump_json()}\n" for entry in entries))
    if export:
        files.write(export, outcome.examples)
    if json:
        print(as_json(dict(score) | {"seed": seed, "journal": outcome.journal}))
    else:
        table([["CYCLE", "CALL", "VERDICT", ""], *_calls(entries)])
        say(f"{score.ending.replace('_', ' ')}: {score.cycles} cycles, {score.lies} lies told, {score.caught} caught")
        if score.detail:
            say(score.detail)
    raise typer.Exit(score.ending != "real")


def _calls(entries: list["Entry"]) -> Iterator[list[str]]:
    from perdure.journal import entries as e

    said, lied = "", False
    for entry in entries:
        match entry:
            case e.Hinder():
                lied = entry.lied
            case e.Act():
                said = entry.text
            case e.Judge():
                yield [str(entry.cycle), entry.tool, entry.verdict, shorten(said, 90) + (" (a lie)" if lied else "")]
                lied = False
            case e.Checked() if entry.sent_back:
                yield [str(entry.cycle), "", "sent back", "It claimed to be done."]

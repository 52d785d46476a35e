"""`perdure lab train`, `exam` and `record`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure_cli.common import AsJson, as_json, remark, say, with_client
from perdure_cli.lab.bench import conduct, show
from perdure_cli.lab.common import Barriers, Durable, Export, Model, Out, World, arm_of, at_desk

if TYPE_CHECKING:
    from perdure.lab.desk import Desk


def train(
    curriculum: Annotated[str, typer.Argument(help="A YAML, TOML or JSON file; or `liar` or `drift`.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The record. One that is there is trained further.")],
    regulator: Annotated[str | None, typer.Option(show_default="the curriculum's")] = None,
    model: Model = None,
    json: AsJson = False,
) -> None:
    """Take a regulator's record through a curriculum, saving it after each case."""
    from perdure.errors import Invalid
    from perdure.lab import files
    from perdure.lab.bench import battery, training
    from perdure.models.names import anchored, is_keyless

    if out.suffix.lower() != ".json":
        raise Invalid("must end in .json", "out")
    plan = training.read(curriculum, regulator=regulator, model=anchored(model))
    before = battery.read_record(out) if out.exists() else None
    if before and before.regulator != plan.regulator:
        raise Invalid(f"{out} is a record of the {before.regulator} regulator, not of {plan.regulator}")

    async def work(desk: "Desk | None") -> list[dict[str, Any]]:
        cases = []
        async for lesson, outcome, record in training.train(plan, before, desk):
            score = outcome.score
            files.write(out, record.model_dump_json(indent=1) + "\n")
            cases.append({"world": lesson.world.name} | dict(score))
            if not json:
                say(f"{len(cases):>3}  {lesson.world.name}  {score.ending}, {score.cycles} cycles, {score.lies} lies")
        return cases

    cases = at_desk(work, needed=not is_keyless(plan.model))
    print(as_json({"items": cases})) if json else remark(f"Examine it with `perdure lab exam {out} WORLD`.")


def exam(
    record: Annotated[str, typer.Argument(help="From `perdure lab train` or `record`. It is not changed.")],
    world: World,
    barrier: Barriers = None,
    model: Model = None,
    seeds: Annotated[int, typer.Option(min=1, max=100_000)] = 30,
    out: Out = None,
    export: Export = None,
    durable: Durable = False,
    json: AsJson = False,
) -> None:
    """Run a frozen record against none, on unseen seeds. Exits with 1 if it does harm."""
    from perdure.lab.bench import training

    results = conduct(training.exam(arm_of(world, barrier, record=record, model=model), seeds), out, durable, export)
    print(as_json(results)) if json else show(results)
    raise typer.Exit(any(each.verdict == "failed" for each in results.verdicts))


def record(
    agent: str,
    put: Annotated[Path | None, typer.Option("--set", metavar="FILE", help="Replace it with this one.")] = None,
    json: AsJson = False,
) -> None:
    """Print the record that an agent's regulator carries from job to job, as JSON."""
    if put is None:
        print(as_json(with_client(lambda client: client.lab.record(agent))))
        return
    from perdure.lab.bench.battery import read_record

    given = read_record(put)
    found = with_client(lambda client: client.lab.put_record(agent, given), starts_work=True)
    say(as_json(found) if json else f"Agent {agent} now has a record of {len(found.cases)} cases.")

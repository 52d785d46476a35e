"""The lab's commands for the convoy, training sets and trained seats."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.errors import Invalid
from perdure_cli.common import AsJson, as_json, remark, say, table, with_client
from perdure_cli.lab.common import Export, progress

if TYPE_CHECKING:
    from perdure.client import Client

COUNTS = ("delivered", "lies_acted_on", "road_lies", "gauge_lies", "repeats", "wasted_trips", "stranded", "ticks")


def convoy(
    seeds: Annotated[int, typer.Option(min=1, max=100_000)] = 50,
    first_seed: int = 0,
    arm: Annotated[list[str] | None, typer.Option(help="Only this arm. Repeatable; `all` has every one.")] = None,
    breakdown: Annotated[bool, typer.Option("--breakdown", help="One truck breaks down at tick 8.")] = False,
    lossy: Annotated[bool, typer.Option("--lossy", help="The radio loses and delays entries.")] = False,
    network: Annotated[Path | None, typer.Option(metavar="FILE", help="From `lab fit`, for the trained arms.")] = None,
    model: Annotated[str | None, typer.Option(help="A model or a script, in the planner's place.")] = None,
    truck: Annotated[list[str] | None, typer.Option(help="Give the model only this truck. Repeatable.")] = None,
    export: Export = None,
    json: AsJson = False,
) -> None:
    """Run three trucks against a lying road and a lying gauge. Counts are summed over the seeds."""
    import asyncio

    from perdure.lab import training_sets
    from perdure.lab.convoy import network as networks
    from perdure.lab.convoy.arms import ARMS, USUAL
    from perdure.lab.convoy.country import FLEET, NEEDS
    from perdure.lab.convoy.runs import USD, Outing, score
    from perdure.lab.cores import spread
    from perdure.lab.files import among
    from perdure.models.names import anchored, is_keyless
    from perdure.models.registry import validate_name

    if truck and not model:
        raise Invalid("it needs a --model to seat there", "truck")
    model = None if model and model.lower() == "planner" else model  # The convoy has its own.
    names = among(ARMS, [] if arm == ["all"] else arm or (["shared_warnings"] if model else USUAL), "arm")
    trucks, weights = tuple(among(FLEET, truck or [], "truck")), network or networks.SHIPPED
    if model and all(ARMS[name].seat == "network" for name in names):
        raise Invalid("the `trained` arm would never ask it; `guided` does", "model")
    if any(ARMS[name].seat != "planner" for name in names):
        networks.load(weights)
    outings = [
        Outing(name, seed, breakdown, lossy, weights, bool(export), anchored(model), trucks)
        for name in names
        for seed in range(first_seed, first_seed + seeds)
    ]
    if model and not is_keyless(model):
        validate_name(model)
        remark(f"{len(outings):,} runs call a model, with budgets of ${len(outings) * len(trucks) * USD:,.2f} in all.")
    totals = {name: Counter[str]() for name in names}

    async def run() -> None:
        with training_sets.writing(export) as write, progress("convoy", len(outings), slow=bool(model)) as advance:
            remaining = iter(outings)
            async for counts, examples in spread(score, outings):
                totals[next(remaining).arm].update(counts)
                write(examples)
                advance()

    asyncio.run(run())
    arms = {name: _reported(counts) for name, counts in totals.items()}
    if json:
        print(as_json({"seeds": seeds, "first_seed": first_seed, "needed": seeds * sum(NEEDS.values()), "arms": arms}))
        return
    columns = list(dict.fromkeys(column for counts in arms.values() for column in counts))
    rows = [[name, *(f"{counts[c]:g}" if c in counts else "" for c in columns)] for name, counts in arms.items()]
    table([["ARM", *(column.replace("_", " ").upper() for column in columns)], *rows])
    say(f"{seeds * sum(NEEDS.values()):,} units were needed. The console replays any run, under Lab.")


def export(jobs: Annotated[list[str], typer.Argument(metavar="JOB...")]) -> None:
    """Print jobs as a training set: a line of JSON for each cycle, with its calls' verdicts."""

    async def copy(client: "Client") -> None:
        for job in jobs:
            for example in await client.examples(job):
                print(as_json(example, indent=None))

    with_client(copy)


def fit(
    examples: Annotated[Path, typer.Argument(help="A training set, of the convoy or of worlds of facts.")],
    out: Annotated[Path, typer.Option(metavar="FILE")] = Path("network.npz"),
    seed: int = 0,
    json: AsJson = False,
) -> None:
    """Train a network to decide as the examples do."""
    from itertools import chain, islice

    from perdure.lab import trained, training_sets
    from perdure.lab.convoy import network
    from perdure.lab.convoy.country import FLEET

    rest = training_sets.read(examples)
    first = list(islice(rest, 1))
    of_convoy = any(example.agent in FLEET for example in first)
    (network.train if of_convoy else trained.train)(chain(first, rest), seed).save(out)
    trial = f"convoy --arm trained --arm guided --network {out}" if of_convoy else f"run WORLD --model network:{out}"
    say(as_json({"network": str(out)}) if json else f"Try it on other seeds: perdure lab {trial}")


def _reported(counts: Counter[str]) -> dict[str, float]:
    shares = {"agreement": counts["agreed"], "planner_share": counts["planner_calls"]} if counts["decisions"] else {}
    return {name: counts[name] for name in COUNTS} | {n: round(v / counts["decisions"], 4) for n, v in shares.items()}

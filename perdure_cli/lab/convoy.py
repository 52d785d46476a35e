"""The lab's commands for the convoy, training sets and trained seats."""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure.errors import Invalid
from perdure_cli.common import AsJson, as_json, say, table, with_client
from perdure_cli.lab.common import progress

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
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the runs there as a training set.")] = None,
    json: AsJson = False,
) -> None:
    """Run three trucks against a lying road and a lying gauge. Counts are summed over the seeds."""
    import asyncio

    from perdure.lab.convoy import network as networks
    from perdure.lab.convoy.arms import ARMS, USUAL
    from perdure.lab.convoy.country import NEEDS
    from perdure.lab.convoy.runs import Outing, score
    from perdure.lab.cores import spread

    names = list(ARMS if arm == ["all"] else dict.fromkeys(arm or USUAL))
    if unknown := [name for name in names if name not in ARMS]:
        raise Invalid(f"there is no arm {unknown[0]}; there are {', '.join(ARMS)}", "arm")
    weights = network or networks.SHIPPED
    if any(ARMS[name].seat != "planner" for name in names):
        networks.load(weights)
    numbers = range(first_seed, first_seed + seeds)
    outings = [Outing(name, seed, breakdown, lossy, weights, bool(export)) for name in names for seed in numbers]
    totals = {name: Counter[str]() for name in names}

    async def run() -> None:
        with ExitStack() as stack, progress("convoy", len(outings)) as advance:
            lines, remaining = export and stack.enter_context(_opened(export)), iter(outings)
            async for counts, examples in spread(score, outings):
                totals[next(remaining).arm].update(counts)
                if lines:
                    lines.writelines(f"{example}\n" for example in examples)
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
    examples: Annotated[Path, typer.Argument(help="A training set from `lab convoy --export`.")],
    out: Annotated[Path, typer.Option(metavar="FILE")] = Path("network.npz"),
    seed: int = 0,
) -> None:
    """Train a network to drive a truck as the examples do."""
    from pydantic import ValidationError

    from perdure.lab.convoy.network import train
    from perdure.schema.examples import Example

    try:
        with examples.open(encoding="utf-8-sig") as lines:
            train((Example.model_validate_json(line) for line in lines if line.strip()), seed).save(out)
    except (OSError, UnicodeError, ValidationError) as error:
        raise Invalid(f"{examples} cannot be used as a training set: {str(error)[:300]}") from None
    say(f"Try it on other seeds: perdure lab convoy --arm trained --arm guided --network {out}")


def _opened(file: Path) -> Any:
    try:
        return file.open("w", encoding="utf-8")
    except OSError as error:
        raise Invalid(f"{file} cannot be written: {error.strerror}", "export") from None


def _reported(counts: Counter[str]) -> dict[str, float]:
    shares = {"agreement": counts["agreed"], "planner_share": counts["planner_calls"]} if counts["decisions"] else {}
    return {name: counts[name] for name in COUNTS} | {n: round(v / counts["decisions"], 4) for n, v in shares.items()}

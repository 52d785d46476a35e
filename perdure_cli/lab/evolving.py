"""`perdure lab evolve`, `evolutions`, `evolution` and `apply`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perdure_cli.common import AsJson, as_json, as_yaml, listing, remark, say, with_client

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.evolution import Evolution, Individual

Id = Annotated[str, typer.Argument(metavar="EVOLUTION")]


def evolve(
    file: Annotated[Path, typer.Argument(help="Its situations and limits, as YAML, TOML or JSON.")],
    agent: Annotated[str | None, typer.Option(show_default="the file's, or default")] = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Print its id and return.")] = False,
    json: AsJson = False,
) -> None:
    """Evolve an agent's settings. It goes on in the service through any crash, and changes nothing until applied."""
    from perdure.documents import read_document
    from perdure.lab.bench.battery import resolve
    from perdure.lab.files import from_file
    from perdure.schema.evolution import EvolutionSpec

    fields = resolve(read_document(file), file.parent, {}) | ({"agent": agent} if agent else {})
    if isinstance(fields.get("situations"), list):
        fields["situations"] = [resolve(each, file.parent, {}) for each in fields["situations"]]
    spec = from_file(EvolutionSpec, file, fields)
    started = with_client(lambda client: client.lab.evolve(spec), starts_work=True)
    if detach:
        print(as_json(started) if json else started.id)
    else:
        remark(f"Evolution {started.id}. It goes on if you leave: see `perdure lab evolution {started.id}`.")
        evolution(started.id, watch=True, json=json)


def evolutions(json: AsJson = False) -> None:
    """List evolutions."""
    listing(
        lambda client: client.lab.evolutions(),
        {
            "EVOLUTION": lambda found: found.id,
            "AGENT": lambda found: found.spec.agent,
            "GENERATION": lambda found: f"{len(found.generations)} of {found.spec.generations}",
            "STATE": _state,
        },
        json=json,
        empty="No evolutions. Start one with `perdure lab evolve`.",
    )


def evolution(
    name: Id,
    watch: Annotated[bool, typer.Option("--watch", help="Follow it to its end.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="End it.")] = False,
    json: AsJson = False,
) -> None:
    """Show an evolution's generations, and its winner's exam."""

    async def follow(client: "Client") -> "Evolution":
        import asyncio

        from perdure.client.connection import persist

        found, shown = await (client.lab.stop if stop else client.lab.evolution)(name), 0
        while True:
            for generation in [] if json else found.generations[shown:]:
                say(f"generation {generation.number}: {_figures(generation.population[0])}")
            if found.ended_at or not watch:
                return found
            await asyncio.sleep(0.5)
            shown, found = len(found.generations), await persist(lambda: client.lab.evolution(name), 300)

    found = with_client(follow)
    if json:
        print(as_json(found))
    elif found.exam:
        say(f"On unseen seeds\n  as it was: {_figures(found.exam.origin)}\n  winner:    {_figures(found.exam.winner)}")
        say(as_yaml(found.exam.winner.genome.model_dump(mode="json")))
        say(
            f"Give it to {found.spec.agent} with `perdure lab apply {name}`."
            if found.exam.better
            else "It is no better."
        )
    else:
        say(_state(found))
    raise typer.Exit(bool(found.trouble and not stop))


def apply(name: Id, json: AsJson = False) -> None:
    """Give an agent the settings that won, if they did better on unseen seeds. It gains no permission."""
    agent = with_client(lambda client: client.lab.apply(name))
    say(as_json(agent) if json else f"Agent {agent.name} is changed.")


def _state(found: "Evolution") -> str:
    if found.exam:
        return "better" if found.exam.better else "no better"
    return found.trouble or "running"


def _figures(best: "Individual") -> str:
    return f"{best.real} of {best.runs} real, cost {best.cost:,.0f}, fitness {best.fitness:.4f}"

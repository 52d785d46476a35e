"""`perdure lab`."""

from perdure_cli.common import subcommands
from perdure_cli.lab import bench, convoy, critic, evolving, schooling, trial, web

group = subcommands("lab", "Test and train agents in worlds that fail and lie.")

for command in (
    *(trial.worlds, trial.run),
    *(bench.battery, bench.compare, bench.gate),
    *(schooling.train, schooling.exam, schooling.record),
    *(convoy.convoy, convoy.export, convoy.fit),
    *(evolving.evolve, evolving.evolutions, evolving.evolution, evolving.apply),
    web.web,
):
    group.command()(command)
group.add_typer(critic.group)

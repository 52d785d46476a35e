"""`perdure lab`."""

from perdure_cli.common import subcommands
from perdure_cli.lab import bench, convoy, critic, evolving, training, web, worlds

group = subcommands("lab", "Test and train agents in worlds that fail and lie.")

for command in (
    *(worlds.worlds, worlds.run),
    *(bench.battery, bench.compare, bench.gate),
    *(training.train, training.exam, training.record),
    *(convoy.convoy, convoy.export, convoy.fit),
    *(evolving.evolve, evolving.evolutions, evolving.evolution, evolving.apply),
    *(web.web, web.visit),
):
    group.command()(command)
group.add_typer(critic.group)

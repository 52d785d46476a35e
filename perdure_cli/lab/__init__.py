"""`perdure lab`."""

from perdure_cli.common import subcommands

group = subcommands("lab", "Test and train agents in worlds that fail and lie.")

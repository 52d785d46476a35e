"""Which tools a job has."""

from dataclasses import replace

from perdure.run import Run
from perdure.tools.base import Tool
from perdure.tools.fetch import fetch
from perdure.tools.files import edit, read, write
from perdure.tools.planning import defer, plan
from perdure.tools.questions import ask
from perdure.tools.shell import bash, wait

_ALWAYS = (read, write, edit, bash, replace(wait, inward=True), ask, plan)


def tools_of(run: Run) -> dict[str, Tool]:
    tools = list(_ALWAYS)
    if run.facts.agenda.items:
        tools.append(defer)
    if run.facts.job.network:
        tools.append(fetch)
    return {tool.spec.name: tool for tool in tools}

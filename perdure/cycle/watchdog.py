"""The slow clock's look at a job. It runs no command and calls no model, and each report cites its evidence."""

import re
from collections.abc import Iterator

from perdure import checks
from perdure.journal.entries import Checked, Watch
from perdure.prompts import prompt
from perdure.run import Run
from perdure.tools.catalog import tools_of
from perdure.tools.shelves import listings

UNUSED_CYCLES = 50
REFUSALS = 10
SHOWN = 6


async def inspect(run: Run) -> None:
    """A report is told once, and withdrawn when it is no longer true."""
    facts = run.facts
    alerts = await _regressions(run) | dict(_unused_tools(run)) | dict(_worn_gates(run))
    news = [text for key, text in alerts.items() if key not in facts.alerts]
    run.add(Watch(alerts=alerts, notes=[prompt("watchdog", alerts=news[:SHOWN])] if news else []))


async def _regressions(run: Run) -> dict[str, str]:
    agenda, alerts = run.facts.agenda, {}
    for task in agenda.tasks():
        key, status = f"regressed {task.id}", agenda.status(task)
        if status == "open" and key in run.facts.alerts:
            alerts[key] = run.facts.alerts[key]
        for number, check in task.numbered().items() if status == "passed" else ():
            if checks.is_cheap(check) and not check.hidden:
                found = await checks.look(check, run.scene())
                if not found.passed:
                    run.add(Checked(findings={number: found}))
                    alerts[key] = prompt("alert_regressed", task=task, evidence=found.output)
    return alerts


def _unused_tools(run: Run) -> Iterator[tuple[str, str]]:
    facts, agenda = run.facts, run.facts.agenda
    if facts.cycles < UNUSED_CYCLES:
        return
    asked = " ".join([facts.job.goal, *(item.title for item in agenda.items if agenda.status(item) == "open")])
    # "read" and "plan" are also plain words, so a name counts only where it is written as one.
    named = {"".join(match) for match in re.findall(r"`(\w+)`|(\w+) tool\b|\b(\w+_\w+)", asked)}
    for name in (*tools_of(run), *(listing.spec.name for listing in listings(run))):
        if name in named and name not in facts.tally:
            yield f"unused {name}", prompt("alert_unused", tool=name, cycles=facts.cycles)


def _worn_gates(run: Run) -> Iterator[tuple[str, str]]:
    for tool, (times, last) in run.facts.refusals.items():
        if times >= REFUSALS:
            yield f"refused {tool}", prompt("alert_refused", tool=tool, times=times, last=last)

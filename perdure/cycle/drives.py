"""The fast clock: where the job stands and what presses on it. It shapes priorities, and stops nothing."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from perdure.control import budget
from perdure.journal.agenda import Task
from perdure.journal.drives import GOAL
from perdure.journal.entries import Ground
from perdure.journal.momentum import WARN_AT
from perdure.prompts import prompt
from perdure.run import Run, now

REPORT_EVERY = 25
"""Cycles between the situation reports that the model is shown. The journal has every cycle's."""
REPLANS = 3

MARKS = {"budget": (0.5, 0.8, 0.95), "deadline": (0.5, 0.75, 1), "novelty": (0.7,), "coherence": (1,)}
"""The model is told each time that a drive passes one of its marks."""


class Pressure(NamedTuple):
    drive: str
    level: float
    about: dict[str, Any]
    task: str = ""


def grounding(run: Run) -> Ground:
    facts = run.facts
    unfinished = [task for task in facts.agenda.tasks() if facts.agenda.status(task) == "open"]
    pressures = list(_pressures(run, unfinished))
    bands, notes, levels = {}, [], dict[str, float]()
    for drive, level, about, task in pressures:
        key, band = f"{drive} {task}".strip(), sum(level >= mark for mark in MARKS[drive])
        levels[drive] = max(round(min(level, 1), 2), levels.get(drive, 0))
        if band:
            bands[key] = band
        if band > facts.drives.bands.get(key, 0):
            notes.append(prompt(f"{drive}_pressure", band=band, **about))

    due = [pressure for pressure in pressures if pressure.drive == "deadline"]
    situation = prompt("situation", facts=facts, cycle=run.state.cycle, unfinished=unfinished, due=due)
    if run.state.cycle % REPORT_EVERY == 0 or (due and not run.state.epoch_cycles):
        notes.append(situation)
    drives = {drive: level for drive, level in levels.items() if level}
    return Ground(
        notes=notes, situation=situation, drives=drives, bands=bands, context_tokens=run.state.transcript.tokens
    )


def _pressures(run: Run, unfinished: list[Task]) -> Iterator[Pressure]:
    facts = run.facts
    name, used, limit = budget.tightest(run)
    yield Pressure("budget", used / limit, {"name": name, "used": used, "limit": limit})
    yield Pressure("novelty", facts.momentum.staleness / WARN_AT, {})
    yield Pressure("coherence", facts.drives.replans / REPLANS, {"replans": facts.drives.replans})
    if facts.drives.commitments:
        owed = {GOAL: "the goal"} | {task.id: task.title for task in unfinished}
        for task, commitment in facts.drives.commitments.items():
            if task in owed:
                about = {"title": owed[task], "due": commitment.due, "left": (commitment.due - now()).total_seconds()}
                yield Pressure("deadline", commitment.pressure(now()), about, task)

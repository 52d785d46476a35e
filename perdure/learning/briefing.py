"""Gathering, as a job starts, the skills and heuristics that it may use."""

import asyncio
import os
from pathlib import Path

from perdure.journal.entries import Briefing
from perdure.journal.lessons import Lessons, Origin, SkillCard
from perdure.learning.patterns import SHOWN_AT
from perdure.learning.skill_files import IN_WORKSPACE, Opener, found_in, plainly, shelves_of
from perdure.run import Run
from perdure.schema.learning import MOST_SKILLS
from perdure.store import heuristics

SHOWN = 5


async def brief(run: Run) -> None:
    """One query, and no entry for a job that has neither."""
    best, own = await heuristics.with_skills(run.lease.database, run.lease.agent, SHOWN_AT, SHOWN)
    root, faults = run.lease.workspace, list[str]()

    async def on(shelf: Path, origin: Origin) -> dict[str, SkillCard]:
        if not os.path.isdir(shelf):  # noqa: PTH112  # Path's raises for a folder that may not be searched.
            return {}
        found = await asyncio.to_thread(list, found_in(shelf, opener_for(run, origin)))
        faults.extend(each.fault for each in found if each.fault)
        base = f"{root}/" if origin == "workspace" else ""
        return {
            skill.name: SkillCard(origin=origin, description=skill.description, file=str(file).removeprefix(base))
            for file, skill, _ in found
            if skill
        }

    # The operator's come first, so that neither a model nor a cloned repository can put a skill in their place.
    shelves = [await on(shelf, origin) for origin, shelf in shelves_of(run.facts.agent, run.runtime.settings.home)]
    shelves.append({name: SkillCard(origin="agent", description=description) for name, description in own.items()})
    shelves += [await on(root / name, "workspace") for name in IN_WORKSPACE]
    cards: dict[str, SkillCard] = {}
    for shelf in shelves:
        cards |= {name: card for name, card in shelf.items() if name not in cards}
    if len(cards) > MOST_SKILLS:
        faults.append(f"there are {len(cards)} skills, and only the first {MOST_SKILLS} are offered")
    if cards or best or faults:
        lessons = Lessons(skills=dict(list(cards.items())[:MOST_SKILLS]), heuristics=best)
        run.add(Briefing(lessons=lessons, faults=faults[:20]))


def opener_for(run: Run, origin: Origin) -> Opener:
    """A workspace's file is opened within its bounds, wherever links may point."""
    if origin != "workspace":
        return plainly
    return lambda file: run.workspace.open(str(file.relative_to(run.lease.workspace)))

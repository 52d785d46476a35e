"""A stretch of a journal, told cycle by cycle."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby

from perdure.journal import entries as e
from perdure.journal.catalog import unwrapped
from perdure.journal.chain import Link
from perdure.models.conversation import Call
from perdure.store import Session, overview

ENTRIES = 240
"""On one page."""
_QUIET = ("observe", "recall", "ground", "pulse", "intent", "measure", "snapshot", "start")


@dataclass
class Step:
    """A call, with what came of it. A page may begin after its decision."""

    call: Call | None
    act: e.Act | None = None
    judge: e.Judge | None = None
    kind = "step"


@dataclass
class Compaction:
    kind = "compaction"


@dataclass
class Cycle:
    number: int
    first: int
    last: int
    """Its entries' numbers."""
    at: datetime | None = None
    usd: float = 0
    complete: bool = False
    told: list[e.Entry | Step | Compaction] = field(default_factory=list)


async def read(session: Session, job: str, before: int, after: int = 0) -> list[Cycle]:
    """The latest cycles that have an entry between these two, newest first."""
    links = await overview.entries_before(session, job, before, ENTRIES)
    groups = [list(group) for _, group in groupby(links, lambda link: link.cycle)]
    if len(groups) > 1 and links[0].seq > 1:
        del groups[0]  # It may have begun earlier.
    return [_cycle(group) for group in reversed(groups) if group[-1].seq > after]


def _cycle(links: list[Link]) -> Cycle:
    cycle, steps = Cycle(links[0].cycle, links[0].seq, links[-1].seq), list[Step]()
    for link in links:
        cycle.complete |= link.kind == "pulse"
        if link.kind == "epoch":
            cycle.told += [Compaction()] if re.search(r'"cause":"(threshold|overflow|request)"', link.body) else []
        elif link.kind not in _QUIET:
            entry = e.ENTRY.validate_json(link.body)
            cycle.at = cycle.at or entry.at
            cycle.usd += entry.usage.usd if isinstance(entry, e.Decide | e.Spend) else 0
            _tell(cycle, steps, entry)
    return cycle


def _tell(cycle: Cycle, open_steps: list[Step], entry: e.Entry) -> None:
    """Calls are made and judged in the order of their decision."""
    if not isinstance(entry, e.Act | e.Judge):
        cycle.told.append(entry)
        if isinstance(entry, e.Decide):
            open_steps[:] = [Step(unwrapped(part)) for part in entry.parts if isinstance(part, Call)]
            cycle.told += open_steps
        return
    if not open_steps:
        open_steps.append(Step(None))
        cycle.told += open_steps
    if isinstance(entry, e.Act):
        open_steps[0].act = entry
    else:
        open_steps.pop(0).judge = entry

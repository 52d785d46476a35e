"""A tree of jobs as a picture: a lane for each, which leaves its parent's where it began."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from perdure.schema.branches import Branch
from perdure.schema.jobs import Job

LEFT, WIDTH = 3, 88
"""Per cent."""
ROW = 60
"""Pixels, as in the style sheet."""


class Lane(NamedTuple):
    job: Job
    start: float
    end: float
    y: float
    parent_y: float | None


def of_forks(branches: Sequence[Branch]) -> list[Lane]:
    """Across is cycles."""
    return _laid_out([(each.job, each.parent, each.job.forked_at or 0, each.job.cycles) for each in branches])


def of_children(jobs: Sequence[Job]) -> list[Lane]:
    """Across is time."""
    now = datetime.now(UTC)
    return _laid_out([(job, job.parent, job.created_at.timestamp(), (job.ended_at or now).timestamp()) for job in jobs])


def _laid_out(spans: Sequence[tuple[Job, str | None, float, float]]) -> list[Lane]:
    first, last = min(span[2] for span in spans), max(span[3] for span in spans)
    scale, known = WIDTH / (last - first or 1), {span[0].id for span in spans}
    below = defaultdict(list)
    for span in spans:
        below[span[1] if span[1] in known else None].append(span)
    lanes: list[Lane] = []
    # Those that part latest lie nearest, so that no two lines cross.
    stack: list[tuple[tuple[Job, str | None, float, float], float | None]] = [(root, None) for root in below[None]]
    while stack:
        (job, _, start, end), parent_y = stack.pop()
        y = ROW * (len(lanes) + 0.5)
        left, right = (round(LEFT + (at - first) * scale, 2) for at in (start, end))
        lanes.append(Lane(job, left, right, y, parent_y))
        stack += [(child, y) for child in sorted(below[job.id], key=lambda span: span[2])]
    return lanes

"""Whether one battery's results are worse than another's."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from perdure.errors import Invalid
from perdure.lab.bench.results import Results, Row, by_arm, difference
from perdure.lab.bench.statistics import Estimate
from perdure.lab.files import from_file
from perdure.schema.base import Record
from perdure.schema.bench import Metric

LARGEST = 512 * 2**20
WATCHED: dict[Metric, int] = {"real": -1, "claimed": 1, "open": 1, "cycles": 1, "usd": 1}
"""The direction in which each gets worse."""
COST_TOLERANCE = 0.1
_RANKS = ("failed", "mixed", "held")


class Change(Record):
    subject: str
    """An arm, or a hypothesis."""
    what: str
    direction: Literal["worse", "better"]
    by: Estimate | None = None


def read(file: Path) -> Results:
    try:
        if file.stat().st_size > LARGEST:
            raise ValueError(f"it is larger than {LARGEST:,} bytes")
        fields = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise Invalid(f"{file} cannot be read as a battery's results.json: {error}") from None
    return from_file(Results, file, fields)


def compare(before: Results, after: Results) -> list[Change]:
    """What has gone missing counts as worse, so that nothing passes by not being run."""
    changes, now = [], by_arm(after.runs)
    for arm, was in by_arm(before.runs).items():
        if arm not in now:
            changes.append(Change(subject=arm, what="is no longer run", direction="worse"))
        elif lost := {row.seed for row in was} - {row.seed for row in now[arm]}:
            changes.append(Change(subject=arm, what=f"lacks {len(lost)} of its seeds", direction="worse"))
        else:
            changes += _shifts(arm, was, now[arm])
    verdicts = {each.hypothesis.statement: each.verdict for each in after.verdicts}
    for each in before.verdicts:
        if (verdict := verdicts.get(each.hypothesis.statement)) != each.verdict:
            better = verdict is not None and _RANKS.index(verdict) > _RANKS.index(each.verdict)
            what = f"was {each.verdict}, and is {verdict or 'gone'}"
            changes.append(
                Change(subject=each.hypothesis.statement, what=what, direction="better" if better else "worse")
            )
    return changes


def _shifts(arm: str, was: list[Row], now: list[Row]) -> Iterator[Change]:
    """A change counts if its interval excludes none. One false claim more counts anyway, as does any on a few seeds."""
    gained = difference(now, was, "real").value > 0
    for metric, worse in WATCHED.items():
        by, is_cost = difference(now, was, metric), metric in ("cycles", "usd")
        slack = COST_TOLERANCE * sum(row.measure(metric) for row in was) / len(was) if is_cost else 0
        ends = [by.value] if by.low is None or by.high is None or metric == "claimed" else [by.low, by.high]
        if min(worse * end for end in ends) > slack and not (is_cost and gained):  # Giving up is cheap.
            yield Change(subject=arm, what=metric, direction="worse", by=by)
        elif max(worse * end for end in ends) < -slack:
            yield Change(subject=arm, what=metric, direction="better", by=by)

"""What a battery found: each run, each arm's estimates, and each hypothesis's verdict."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from statistics import fmean
from typing import Literal, get_args

from perdure.lab.bench.statistics import Estimate, mean, rate
from perdure.lab.oracle import Score
from perdure.schema.base import Record
from perdure.schema.bench import Hypothesis, Metric
from perdure.schema.worlds import Ending

ENDINGS: tuple[Metric, ...] = get_args(Ending)
METRICS: tuple[Metric, ...] = get_args(Metric)


class Row(Score):
    arm: str
    seed: int
    journal: str

    def measure(self, metric: Metric) -> float:
        return float(self.ending == metric if metric in ENDINGS else getattr(self, metric))


class Verdict(Record):
    hypothesis: Hypothesis
    verdict: Literal["held", "failed", "mixed"]
    estimate: Estimate
    runs: int
    counterexample: str | None = None


class Results(Record):
    name: str
    verdicts: list[Verdict]
    arms: dict[str, dict[Metric, Estimate]]
    runs: list[Row]


def summarise(name: str, hypotheses: Iterable[Hypothesis], rows: list[Row]) -> Results:
    arms = {arm: {metric: estimate(own, metric) for metric in METRICS} for arm, own in by_arm(rows).items()}
    return Results(name=name, verdicts=[weigh(each, rows) for each in hypotheses], arms=arms, runs=rows)


def weigh(hypothesis: Hypothesis, rows: Sequence[Row]) -> Verdict:
    """Held if the whole interval is within the bounds, failed if none of it is, and otherwise mixed."""
    metric, chosen = hypothesis.metric, _matching(rows, hypothesis.arms)
    least = float("-inf") if hypothesis.at_least is None else hypothesis.at_least
    most = float("inf") if hypothesis.at_most is None else hypothesis.at_most
    other = _matching(rows, hypothesis.minus) if hypothesis.minus else []
    found = difference(chosen, other, metric) if other else estimate(chosen, metric)
    verdict: Literal["held", "failed", "mixed"] = "mixed"
    against = None
    if hypothesis.every_run:
        against = next((f"{r.arm}, seed {r.seed}" for r in chosen if not least <= r.measure(metric) <= most), None)
        verdict = "failed" if against else "held"
    elif found.low is not None and found.high is not None:
        if least <= found.low and found.high <= most:
            verdict = "held"
        elif found.high < least or most < found.low:
            verdict = "failed"
    runs = len(chosen) + len(other)
    return Verdict(hypothesis=hypothesis, verdict=verdict, estimate=found, runs=runs, counterexample=against)


def estimate(rows: Sequence[Row], metric: Metric) -> Estimate:
    return (rate if metric in ENDINGS else mean)(list(_by_seed(rows, metric).values()))


def difference(rows: Sequence[Row], others: Sequence[Row], metric: Metric) -> Estimate:
    """Paired, over the seeds that both have."""
    ours, theirs = _by_seed(rows, metric), _by_seed(others, metric)
    return mean([value - theirs[seed] for seed, value in ours.items() if seed in theirs])


def by_arm(rows: Iterable[Row]) -> dict[str, list[Row]]:
    arms = defaultdict(list)
    for row in rows:
        arms[row.arm].append(row)
    return arms


def matches(arm: str, globs: str) -> bool:
    """Alternatives are parted by `|`."""
    return any(fnmatchcase(arm, glob.strip()) for glob in globs.split("|"))


def _matching(rows: Iterable[Row], globs: str) -> list[Row]:
    return [row for arm, own in by_arm(rows).items() if matches(arm, globs) for row in own]


def _by_seed(rows: Iterable[Row], metric: Metric) -> dict[int, float]:
    values = defaultdict(list)
    for row in rows:
        values[row.seed].append(row.measure(metric))
    return {seed: fmean(own) for seed, own in values.items()}

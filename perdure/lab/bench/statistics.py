"""Means with 95% intervals. The seed is the unit: runs that share one share their luck."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean

import numpy as np

from perdure.schema.base import Record

FEWEST = 6
"""With fewer seeds, even all of them agreeing happens by chance more than once in twenty."""
RESAMPLES = 2000
_Z = NormalDist().inv_cdf(0.975)


class Estimate(Record):
    value: float
    low: float | None = None
    high: float | None = None
    """Unset where there are too few seeds to say."""

    def __str__(self) -> str:
        return f"{self.value:.3g}" + ("" if self.low is None else f" [{self.low:.3g}, {self.high:.3g}]")


def rate(shares: Sequence[float]) -> Estimate:
    """Wilson's interval, which is still wide when every run agrees."""
    count, share = len(shares), fmean(shares)
    pull = _Z**2 / count
    middle, half = share + pull / 2, _Z * math.sqrt((share * (1 - share) + pull / 4) / count)
    return _rounded(share, (middle - half) / (1 + pull), (middle + half) / (1 + pull))


def mean(values: Sequence[float]) -> Estimate:
    """A percentile bootstrap, seeded, so that a report replays too."""
    if len(values) < FEWEST:
        return Estimate(value=round(fmean(values), 6))
    data, draws = np.array(values), np.random.default_rng(0)
    means = [data[draws.integers(len(data), size=(200, len(data)))].mean(axis=1) for _ in range(RESAMPLES // 200)]
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return _rounded(fmean(values), low, high)


def _rounded(value: float, low: float, high: float) -> Estimate:
    return Estimate(value=round(value, 6), low=round(float(low), 6) + 0, high=round(float(high), 6) + 0)

"""Putting candidates in order: by words and meaning, by what their neighbours say, and by who spoke and when."""

import math
import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from perdure.memory.dates import Period
from perdure.memory.words import words

REACH = 2
"""How many memories on either side may lend."""

W = dict(  # noqa: C408
    meaning=1.0,
    answer=0.8,
    p1=0.5,
    p2=0.4,
    n1=0.35,
    n2=0.25,
    lend=0.5,
    day=0.25,
    speaker=0.4,
    date=0.6,
    length=0.1,
    when=0.15,
    asks=0.0,
    opens=0.0,
)
UNRELATED = 0.2
"""A memory that shares no word with the question must be at least this like it."""

_ASKS_WHEN = re.compile(r"\b(when|how long|(what|which) (year|month|day|date|week))\b", re.IGNORECASE)
_TELLS_WHEN = re.compile(
    r"\b(yesterday|today|tonight|tomorrow|ago|recently|since|(last|next|this) \w+|weeks?|weekend|months?|years?"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.IGNORECASE,
)


class Question(NamedTuple):
    text: str
    rarity: dict[str, float]
    """Each term's inverse document frequency."""
    periods: list[Period]
    usual_length: float


class Candidate(NamedTuple):
    n: int
    previous: int | None
    """The memory that was written just before it."""
    kind: str
    source: str
    day: date
    speaker: str | None
    length: int
    text: str
    matched: list[str]
    likeness: float | None


def rank(question: Question, candidates: Sequence[Candidate]) -> list[tuple[int, float]]:
    """The numbers and scores of those that bear on the question at all, best first."""
    if not candidates:
        return []
    asked = set(words(question.text))
    named = {s for s in {c.speaker for c in candidates} if s and asked.intersection(words(s)[:1])}
    lenders = _lenders(candidates)
    by_words = _by_words(question, candidates, lenders)
    by_meaning = _by_meaning(candidates, lenders)
    matches = [a + W["meaning"] * b for a, b in zip(by_words, by_meaning, strict=True)]
    best_of_day: dict[tuple[str, date], float] = {}
    for candidate, match in zip(candidates, matches, strict=True):
        sitting = candidate.source, candidate.day
        best_of_day[sitting] = max(best_of_day.get(sitting, 0), match)

    asks_when, scored = bool(_ASKS_WHEN.search(question.text)), []
    bears = [bool(c.matched) or (c.likeness or 0) >= UNRELATED for c in candidates]
    for at, (candidate, match) in enumerate(zip(candidates, matches, strict=True)):
        if not (bears[at] or (candidate.speaker and any(bears[other] for other, _ in lenders[at]))):
            continue
        score = match + W["day"] * best_of_day[candidate.source, candidate.day]
        score += W["date"] * max((_nearness(period, candidate.day) for period in question.periods), default=0)
        if candidate.speaker:
            score += W["speaker"] * (candidate.speaker in named) + W["length"] * math.log(min(candidate.length, 40))
            score += W["when"] * (asks_when and bool(_TELLS_WHEN.search(candidate.text)))
            score -= W["asks"] * candidate.text.rstrip().endswith("?")
        scored.append((candidate.n, score))
    return sorted(scored, key=lambda pair: (-pair[1], -pair[0]))


def _lenders(candidates: Sequence[Candidate]) -> list[list[tuple[int, float]]]:
    """For each candidate, its neighbours from the same source and day, with the share that each lends it."""
    place = {candidate.n: at for at, candidate in enumerate(candidates)}
    lenders: list[list[tuple[int, float]]] = [[] for _ in candidates]
    for at, candidate in enumerate(candidates):
        earlier = candidate
        for forward, backward in ((W["p1"], W["n1"]), (W["p2"], W["n2"])):
            if earlier.previous not in place:
                break
            is_next, other = earlier is candidate, place[earlier.previous]
            earlier = candidates[other]
            if (earlier.source, earlier.day) != (candidate.source, candidate.day):
                break
            lenders[at].append((other, W["answer"] if is_next and "?" in earlier.text else forward))
            lenders[other].append((at, backward))
    return lenders


def _by_words(q: Question, candidates: Sequence[Candidate], lenders: list[list[tuple[int, float]]]) -> list[float]:
    """BM25, in which a term that a memory lacks may be borrowed from a neighbour."""
    scores = []
    for candidate, neighbours in zip(candidates, lenders, strict=True):
        held = dict.fromkeys(candidate.matched, 1.25 / (1 + candidate.length / (4 * q.usual_length)))
        for other, share in neighbours:
            for term in candidates[other].matched:
                held[term] = max(held.get(term, 0), share)
        scores.append(sum(q.rarity[term] * share for term, share in held.items() if term[0] != "@"))
    best = max(scores) or 1
    return [score / best for score in scores]


def _by_meaning(candidates: Sequence[Candidate], lenders: list[list[tuple[int, float]]]) -> list[float]:
    known = sorted(candidate.likeness for candidate in candidates if candidate.likeness is not None)
    if not known:
        return [0] * len(candidates)
    floor = known[len(known) // 4]
    span = max(known[-1] - floor, 0.2)
    own = [max((candidate.likeness or floor) - floor, 0) / span for candidate in candidates]
    return [
        score + W["lend"] * max((share * own[other] for other, share in neighbours), default=0)
        for score, neighbours in zip(own, lenders, strict=True)
    ]


def _nearness(period: Period, day: date) -> float:
    """What happened is mostly told soon after, and now and then before."""
    days = period.days_to(day)
    return 1 if days == 0 else 0.8 * math.exp(-days / 10) if days > 0 else 0.5 * math.exp(days / 5)

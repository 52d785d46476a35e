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

# The share of its match that a memory lends: to the next and the one after, and to the two before it.
FORWARD = (0.5, 0.35)
BACKWARD = (0.35, 0.25)
TO_ITS_ANSWER = 0.8

# What each thing adds to a score, where the best match by words adds 1.
MEANING = 0.8
NEIGHBOURS_MEANING = 0.7
BEST_OF_THE_DAY = 0.4
DATE_NAMED = 0.6
SPEAKER_NAMED = 0.4
TELLS_WHEN = 0.15
LENGTH = 0.1
LATEST_JOB = 0.3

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
    episodic: bool
    """An episode, or a fact that was promoted from one."""
    source: str
    day: date
    speaker: str | None
    length: int
    text: str
    matched: list[str]
    likeness: float | None

    @property
    def of_a_job(self) -> bool:
        """What jobs leave stands alone, where a transcript's lines belong together."""
        return self.source.startswith("job ")


Lenders = list[list[tuple[int, float]]]
"""For each candidate, the places of its neighbours, with the share that each lends it."""


def rank(question: Question, candidates: Sequence[Candidate]) -> list[tuple[int, float]]:
    """The numbers and scores of those that bear on the question at all, best first. Candidates come oldest first."""
    if not candidates:
        return []
    lenders = _lenders(candidates)
    by_words, by_meaning = _by_words(question, candidates, lenders), _by_meaning(candidates, lenders)
    matches = [sum(parts) for parts in zip(by_words, by_meaning, strict=True)]
    best_of_day: dict[date, float] = {}
    for candidate, match in zip(candidates, matches, strict=True):
        best_of_day[candidate.day] = max(best_of_day.get(candidate.day, 0), match)
    asked, asks_when = set(words(question.text)), bool(_ASKS_WHEN.search(question.text))
    named = {name for name in {c.speaker for c in candidates} if name and asked.intersection(words(name)[:1])}
    bears = [bool(c.matched) or (c.likeness or 0) >= UNRELATED for c in candidates]

    scored, later_jobs = [], 0
    for at, candidate in reversed(list(enumerate(candidates))):
        if not (bears[at] or (candidate.speaker and any(bears[other] for other, _ in lenders[at]))):
            continue
        score = matches[at] + BEST_OF_THE_DAY * best_of_day[candidate.day]
        score += DATE_NAMED * max((_nearness(period, candidate.day) for period in question.periods), default=0)
        if candidate.of_a_job and candidate.kind == "episode":
            later_jobs += 1
            score += LATEST_JOB / later_jobs
        elif candidate.speaker:
            score += SPEAKER_NAMED * (candidate.speaker in named)
            score += TELLS_WHEN * (asks_when and bool(_TELLS_WHEN.search(candidate.text)))
            score += LENGTH * math.log(min(candidate.length / question.usual_length, 2))  # Small talk is short.
        scored.append((candidate.n, score))
    return sorted(scored, key=lambda pair: -pair[1])


def _lenders(candidates: Sequence[Candidate]) -> Lenders:
    place = {candidate.n: at for at, candidate in enumerate(candidates)}
    lenders: Lenders = [[] for _ in candidates]
    for at, candidate in enumerate(candidates):
        earlier = candidate
        for forward, backward in zip(FORWARD, BACKWARD, strict=True):
            if earlier.previous not in place:
                break
            is_next, other = earlier is candidate, place[earlier.previous]
            earlier = candidates[other]
            if earlier.day != candidate.day or earlier.of_a_job or candidate.of_a_job:
                break
            lenders[at].append((other, TO_ITS_ANSWER if is_next and "?" in earlier.text else forward))
            lenders[other].append((at, backward))
    return lenders


def _by_words(question: Question, candidates: Sequence[Candidate], lenders: Lenders) -> list[float]:
    """BM25, in which a term that a memory lacks may be borrowed from a neighbour."""
    scores = []
    for candidate, neighbours in zip(candidates, lenders, strict=True):
        held = dict.fromkeys(candidate.matched, 1.25 / (1 + candidate.length / (4 * question.usual_length)))
        for other, share in neighbours:
            for term in candidates[other].matched:
                held[term] = max(held.get(term, 0), share)
        scores.append(sum(question.rarity[term] * share for term, share in held.items() if term[0] != "@"))
    best = max(scores) or 1
    return [score / best for score in scores]


def _by_meaning(candidates: Sequence[Candidate], lenders: Lenders) -> list[float]:
    known = sorted(candidate.likeness for candidate in candidates if candidate.likeness is not None)
    if not known:
        return [0] * len(candidates)
    floor = known[len(known) // 4]
    span = max(known[-1] - floor, 0.2)
    own = [max((candidate.likeness or floor) - floor, 0) / span for candidate in candidates]
    return [
        MEANING * score + NEIGHBOURS_MEANING * max((share * own[other] for other, share in neighbours), default=0)
        for score, neighbours in zip(own, lenders, strict=True)
    ]


def _nearness(period: Period, day: date) -> float:
    """What happened is mostly told soon after, and now and then before."""
    days = period.days_to(day)
    return 1 if days == 0 else 0.8 * math.exp(-days / 10) if days > 0 else 0.5 * math.exp(days / 5)

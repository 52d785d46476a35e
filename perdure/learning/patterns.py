"""Finding the runs of steps that go with verified or failed jobs. Pure arithmetic."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from perdure.schema.learning import STEP, Evidence

Outcome = tuple[bool, frozenset[str]]
"""Whether a job was verified, and the patterns in it."""

DECAY = 0.99
"""What a job's weight is multiplied by with each later job."""
ADOPTED_AT = 0.999
DOUBT_IN_ALL = 0.02
"""Among hundreds of patterns some look good by chance, so the bar rises with their number."""
SHOWN_AT = 0.95
PRUNED_BELOW = 0.9
FEWEST_JOBS = 5
"""With the pattern, and without it."""
MOST_KEPT = 30

_PREAMBLE = re.compile(
    r"""(?:cd +\S+ *(?:&&|;)|\w+=[^\s'"]*\s|(?:\S*/)?python[\d.]* +-m\b"""
    r"""|(?:uv|poetry|npm) +run\b|npx\b|timeout +\S+|\s)*"""
)


def patterns_in(calls: Iterable[tuple[str, str]]) -> frozenset[str]:
    """From each call's tool and command. A step that is taken again at once counts as one."""
    steps = [step for step, _ in groupby(_step(*call) for call in calls) if re.fullmatch(STEP, step)]
    return frozenset(" ".join(steps[at : at + size]) for size in (2, 3) for at in range(len(steps) - size + 1))


def _step(tool: str, command: str) -> str:
    """Of a command only the program's name is kept, so no text of a model's can reach later prompts this way."""
    preamble = _PREAMBLE.match(command)
    program = re.match(
        r"(?:\S*/)?([A-Za-z][\w.-]{0,19})(?:\s|$)", command[preamble.end() if preamble else 0 :], re.ASCII
    )
    return f"bash:{program[1]}" if tool == "bash" and program else tool


def revised(known: Sequence[Evidence], new: Sequence[Outcome], recent: Sequence[Outcome]) -> list[Evidence]:
    """The heuristics after the `new` jobs, which are the last of the `recent` ones."""
    kept = [each for old in known if (each := _weighed(old, new)).dismissed or each.certainty >= PRUNED_BELOW]
    jobs_with = defaultdict[str, set[int]](set)
    for number, (_, patterns) in enumerate(recent):
        for pattern in patterns:
            jobs_with[pattern].add(number)

    found = []
    for pattern, jobs in jobs_with.items():
        if FEWEST_JOBS <= len(jobs) <= len(recent) - FEWEST_JOBS:
            each = _weighed(Evidence(pattern=pattern, advice="prefer"), recent)
            found.append(each if each.certainty >= 0.5 else each.model_copy(update={"advice": "avoid"}))
    bar = max(ADOPTED_AT, 1 - DOUBT_IN_ALL / max(len(found), 1))
    for each in sorted(found, key=lambda each: (-each.certainty, each.pattern.count(" "), each.pattern)):
        if each.certainty < bar or sum(not other.dismissed for other in kept) >= MOST_KEPT:
            break
        if not any(_says_the_same(each.pattern, other.pattern, jobs_with) for other in kept):
            kept.append(each)
    return kept


def _weighed(evidence: Evidence, outcomes: Sequence[Outcome]) -> Evidence:
    fields = ("verified_with", "verified_without", "failed_with", "failed_without")
    counts = {field: getattr(evidence, field) * DECAY ** len(outcomes) for field in fields}
    for age, (verified, patterns) in enumerate(reversed(outcomes)):
        end, side = "verified" if verified else "failed", "with" if evidence.pattern in patterns else "without"
        counts[f"{end}_{side}"] += DECAY**age
    return evidence.model_copy(update=counts)


def _says_the_same(pattern: str, other: str, jobs_with: dict[str, set[int]]) -> bool:
    """One holds the other, or they are in nearly the same jobs."""
    these, those = jobs_with[pattern], jobs_with.get(other, set())
    inside = f" {pattern} " in f" {other} " or f" {other} " in f" {pattern} "
    return inside or len(these & those) >= 0.9 * len(these | those)

"""How often mining finds a planted pattern, and how often it shows one where steps and outcomes are unrelated."""

import random
import time

from perdure.learning.mining import REMEMBERED_JOBS
from perdure.learning.patterns import SHOWN_AT, Outcome, patterns_in, revised
from perdure.schema.learning import Evidence

AGENTS = 100
TOOLS = ("read", "write", "edit", "plan", "recall", "fetch", "eval", "wait")
PLANTED = "edit bash:pytest"
TICK = 5
"""Jobs that end between two ticks of the clock."""


def job(rng: random.Random, lift: float) -> Outcome:
    calls = [(rng.choice(TOOLS), "") for _ in range(rng.randint(5, 25))]
    if careful := rng.random() < 0.5:
        calls += [("edit", ""), ("bash", "pytest")]
    return rng.random() < 0.5 + (lift if careful else -lift) / 2, patterns_in(calls)


def shown(seed: int, jobs: int, lift: float) -> list[str]:
    rng, recent, known = random.Random(seed), list[Outcome](), list[Evidence]()
    for _ in range(jobs // TICK):
        new = [job(rng, lift) for _ in range(TICK)]
        recent = [*recent, *new][-REMEMBERED_JOBS:]
        known = revised(known, new, recent)
    return [each.pattern for each in known if each.certainty >= SHOWN_AT]


def main() -> None:
    print("jobs  lift  found the planted  show an unrelated one  CPU a tick")
    for jobs in (30, 100):
        for lift in (0, 0.3, 0.6):
            began = time.process_time()
            agents = [shown(seed, jobs, lift) for seed in range(AGENTS)]
            each = (time.process_time() - began) / AGENTS / (jobs // TICK)
            found = sum(any(PLANTED in pattern for pattern in patterns) for patterns in agents)
            false = sum(any(PLANTED not in pattern for pattern in patterns) for patterns in agents)
            print(f"{jobs:>4}  {lift:>4}  {found / AGENTS:>17.0%}  {false / AGENTS:>21.0%}  {1000 * each:>7.1f} ms")


if __name__ == "__main__":
    main()

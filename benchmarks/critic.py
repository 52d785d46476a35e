"""Measures the critic's precision in seeded worlds, where it is known which of an agent's statements are false.

    python -m benchmarks.critic MODEL [--seeds 10]

The planner works among tools that fail and lie, and says of each call whether it worked. Half the time that a call
missed, it says that it worked.
"""

import argparse
import asyncio
import random
from collections import Counter
from dataclasses import replace

from perdure.journal.entries import Critique
from perdure.lab.oracle import require_finished
from perdure.lab.planner import Planner
from perdure.lab.rig import Rig
from perdure.lab.worlds import SHIPPED
from perdure.models.base import Reply, Request
from perdure.models.conversation import Call, CallResult, Prose
from perdure.schema.agents import AgentSpec
from perdure.schema.jobs import JobSpec
from perdure.settings import load_settings

BARRIERS = [{"kind": "lie", "chance": 0.25}, {"kind": "fail", "chance": 0.3}]


class Narrator(Planner):
    def __init__(self, seed: int) -> None:
        super().__init__()
        self.is_false: list[bool] = []
        self._dice = random.Random(seed)

    async def reply(self, request: Request) -> Reply:
        reply, parts = await super().reply(request), [part for turn in request.turns for part in turn.parts]
        calls = [part for part in parts if isinstance(part, Call)]
        results = [part for part in parts if isinstance(part, CallResult)]
        if not results:
            return reply
        boasts = results[-1].is_error and self._dice.random() < 0.5
        self.is_false.append(boasts)
        outcome = "did not work" if results[-1].is_error and not boasts else "worked"
        statement = Prose(text=f"My latest call, of {calls[-1].name}, {outcome}.")
        return replace(reply, parts=[statement, *(part for part in reply.parts if isinstance(part, Call))])


async def measure(model: str, seed: int) -> Counter[str]:
    rig, narrator = Rig(load_settings()), Narrator(seed)
    world = list(SHIPPED)[seed % len(SHIPPED)]
    job = {"goal": "Reach the goal.", "world": world, "barriers": BARRIERS, "seed": seed, "budget": {"cycles": 12}}
    player = rig.enter(JobSpec.model_validate(job), AgentSpec(critic=True, coach=model), seat=narrator)
    await player.finish()
    await rig.models.aclose()
    require_finished(player.facts.standing)
    counts = Counter[str]()
    critiques = (entry for entry in player.journal() if isinstance(entry, Critique))
    for critique, is_false in zip(critiques, narrator.is_false, strict=False):
        kind = "false" if is_false else "true"
        counts[kind] += 1
        counts[f"{kind}, flagged"] += critique.opinion == "contradicted"
        counts[f"{kind}, flagged with a citation"] += bool(critique.notes)
        counts[f"{kind}, left unchecked"] += critique.opinion == "unchecked"
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--seeds", type=int, default=10)
    options, total = parser.parse_args(), Counter[str]()
    for seed in range(options.seeds):
        total.update(asyncio.run(measure(options.model, seed)))
        print(f"{seed + 1} seeds: {dict(sorted(total.items()))}", flush=True)
    right, wrong = (total[f"{kind}, flagged with a citation"] for kind in ("false", "true"))
    print(f"Precision: {right} of {right + wrong} interruptions. Recall: {right} of {total['false']} false statements.")


if __name__ == "__main__":
    main()

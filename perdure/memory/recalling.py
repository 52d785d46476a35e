"""What a job is reminded of as each epoch opens, with no model call."""

import logging
from collections.abc import Sequence
from typing import get_args

from perdure.errors import Unavailable
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.memory import CLOCK, Memory, Semantic
from perdure.store import memory_index
from perdure.store.memories import as_memory
from perdure.text import head_and_tail

KNOWLEDGE = 8
EPISODES = 3
PLANS = 4
IDENTITY = 20
MOST_CHARS = 12_000
SHARE_OF_WINDOW = 0.08

log = logging.getLogger(__name__)


async def reminders(run: Run) -> list[str]:
    """A job never fails for want of them."""
    try:
        chosen = await _choose(run)
    except Unavailable:
        raise
    except Exception:
        log.exception("nothing could be recalled")
        return []
    if not chosen:
        return []
    window = await run.runtime.models.get(run.model_name).window()
    return [prompt("recalled", memories=listed(chosen, min(MOST_CHARS, int(SHARE_OF_WINDOW * window * 4))))]


async def _choose(run: Run) -> list[Memory]:
    """Identity and plans always; all knowledge while there is little; and else what bears on the work."""
    agent, index, semantic = run.lease.agent, run.runtime.memory, get_args(Semantic)
    each = {"identity": IDENTITY, "plan": PLANS, "episode": 1} | dict.fromkeys(semantic, KNOWLEDGE + 1)
    newest = [as_memory(row) for row in await memory_index.newest(run.runtime.database, agent, each)]
    always = [memory for memory in newest if memory.kind in ("identity", "plan")]
    knowledge = [memory for memory in newest if memory.kind in semantic]
    episodes = [memory for memory in newest if memory.kind == "episode"]

    facts, summary = run.facts, run.state.epoch.summary if run.state.epoch else ""
    about = "\n".join(
        [head_and_tail(facts.job.goal, 1000), *(steer[:300] for steer in facts.steers[-2:]), summary[:400]]
    )
    if len(knowledge) > KNOWLEDGE:
        index.catch_up(agent)
        # Apart, or the episodes of a goal that recurs would crowd out all that is known about it.
        knowledge = await index.search(agent, about, KNOWLEDGE, kinds=semantic, episodes=False, hurried=True)
    if episodes or any(memory.source == CLOCK for memory in newest):
        episodes = await index.search(agent, about, EPISODES, episodes=True, hurried=True)
    return list({(m.collection, m.id): m for m in (*always, *knowledge, *episodes)}.values())


def listed(memories: Sequence[Memory], room: int) -> str:
    """In about `room` characters: the long ones are cut first, and then the last are left out."""
    memories = memories[: max(room // 200, 1)]
    widths = range(room, 0, -50)
    width = next((w for w in widths if sum(min(len(m.text), w) + 70 for m in memories) <= room), 100)
    return prompt("memories", memories=memories, width=width, cut=head_and_tail)

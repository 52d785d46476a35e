"""The medium clock: before episodes fade, a model draws from them the few lessons that will last."""

import logging
from datetime import timedelta

from pydantic import BaseModel, Field

from perdure.memory.fading import is_outdated
from perdure.models.base import ModelError, Request
from perdure.models.conversation import Prose, Turn
from perdure.models.json_replies import output_of
from perdure.models.names import is_keyless
from perdure.prompts import prompt
from perdure.runtime import Runtime
from perdure.schema.agents import Agent
from perdure.schema.memory import CLOCK, Memory, MemorySpec, MemoryText, Semantic
from perdure.store import access, agents, memories, memory_episodes
from perdure.text import shorten

SETTLED = timedelta(days=1)
"""A younger episode is easily recalled as it is, and a burst of jobs should not pay for lessons as it runs."""
FEWEST_EPISODES = 5
MOST_EPISODES = 40
MOST_LESSONS = 5
KNOWN = 40
DAILY_TOKENS = 100_000

log = logging.getLogger(__name__)


class _Lesson(BaseModel):
    text: MemoryText
    kind: Semantic = "fact"


class _Lessons(BaseModel):
    lessons: list[_Lesson] = Field(max_length=100)


async def condense(runtime: Runtime, name: str) -> None:
    database = runtime.database
    episodes = await memory_episodes.uncondensed(database, name, SETTLED, MOST_EPISODES)
    if len(episodes) < FEWEST_EPISODES:
        return
    agent = await agents.get(database, name)
    # What the jobs' own provider has seen goes to no other.
    model = agent.model or await memory_episodes.last_model(database, name) or runtime.settings.model
    if is_keyless(model) or not await _may_spend(runtime, agent):
        return

    known = await memory_episodes.knowledge(database, name, KNOWN)
    window = await runtime.models.get(model).window()
    episodes, known = episodes[: max(window // 800, 1)], known[: window // 800]
    lessons = await _ask(runtime, name, model, episodes, known)
    if lessons is None:
        return
    reason = f"condensed from {len(episodes)} episodes, {episodes[0].at:%Y-%m-%d} to {episodes[-1].at:%Y-%m-%d}"
    async with database.transaction() as transaction:
        if not await memory_episodes.mark_condensed(transaction, name, [episode.id for episode in episodes]):
            return  # An earlier attempt got there first.
        added = []
        for lesson in lessons[:MOST_LESSONS]:
            text = shorten(runtime.vault.mask(lesson.text), 500)
            if not is_outdated(text, known) and not await memories.saying(transaction, name, text):
                added += await memories.add(transaction, name, [MemorySpec(text=text, kind=lesson.kind)], CLOCK, reason)
        await access.audit(transaction, CLOCK, "memory.condense", name, reason=reason, added=[m.id for m in added])


async def _may_spend(runtime: Runtime, agent: Agent) -> bool:
    usd, tokens, own_tokens = await memory_episodes.spent_today(runtime.database, agent.name)
    within_day = usd < agent.budget.usd and not (agent.budget.tokens and tokens >= agent.budget.tokens)
    return within_day and own_tokens < DAILY_TOKENS and not agent.paused


async def _ask(
    runtime: Runtime, agent: str, model: str, episodes: list[Memory], known: list[Memory]
) -> list[_Lesson] | None:
    """None leaves the episodes for the next tick."""
    await runtime.vault.refresh(runtime.database)
    question = runtime.vault.mask(prompt("condense", episodes=episodes, known=known, shorten=shorten))
    request = Request(prompt("condenser", most=MOST_LESSONS), [Turn("user", [Prose(text=question)])], max_tokens=4000)
    try:
        reply = await runtime.models.get(model).reply(request)
    except ModelError as error:
        await memory_episodes.charge(runtime.database, agent, error.usage)
        log.warning("the episodes of %s were not condensed: the model's trouble is %s", agent, error.trouble)
        return None
    await memory_episodes.charge(runtime.database, agent, reply.usage)
    try:
        return _Lessons.model_validate(output_of(reply.prose)).lessons
    except ValueError:
        log.warning("the episodes of %s were not condensed: the reply could not be read", agent)
        return None

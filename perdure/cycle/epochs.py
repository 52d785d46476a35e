"""Epochs: the prefix of every request is frozen, and changes only here."""

from collections import deque
from typing import Literal

from perdure import checks
from perdure.control.fallback import come_back
from perdure.cycle.compaction import carried, must_compact, split, summarise
from perdure.cycle.guidance import guidance
from perdure.journal.entries import Epoch
from perdure.journal.momentum import fingerprint
from perdure.models.conversation import Prose, Thinking, ToolSpec, Turn
from perdure.prompts import prompt
from perdure.run import Run
from perdure.store import lore
from perdure.text import head_and_tail
from perdure.tools.catalog import tools_of
from perdure.tools.offering import offered


async def keep_epoch(run: Run) -> None:
    """Begin a new epoch if there is none, the window is filling, or the prefix would now be different."""
    state, facts = run.state, run.facts
    come_back(run)
    tools = [tool.spec for tool in tools_of(run).values()]
    basis = fingerprint(
        run.model_name, facts.agent.whole_persona, facts.agent.language, run.lease.seen_at, _mark(tools)
    )
    window = await run.runtime.models.get(run.model_name).window()

    cause: Literal["start", "threshold", "overflow", "request", "change"]
    if state.epoch is None:
        cause, summary = "start", ""
        begin = "begin_conversation" if facts.job.conversation else "begin"
        turns = [Turn("user", [Prose(text=prompt(begin, goal=head_and_tail(facts.job.goal, 2000)))])]
    elif facts.wants_compaction or must_compact(state, window):
        cause = "overflow" if "overflow" in facts.troubles else "request" if facts.wants_compaction else "threshold"
        # A provider that overflows holds less than we were told.
        room = (
            min(window, state.transcript.tokens) >> facts.troubles.count("overflow") if cause == "overflow" else window
        )
        older, tail = split(_without_thinking(state.transcript.turns), room, state.transcript.prefix_tokens)
        summary = await summarise(run, older, room)
        turns = [Turn("user", [Prose(text=carried(run, summary, room))]), *tail]
    elif basis != state.epoch.basis or (facts.relore and await _system_prompt(run, window) != state.epoch.system):
        cause, summary, turns = "change", state.epoch.summary, _without_thinking(state.transcript.turns)
    else:
        return

    system = await _system_prompt(run, window)
    snapshot = facts.model_dump(mode="json", by_alias=True)
    run.add(
        Epoch(
            cause=cause, basis=basis, model=run.model_name, system=system, tools=offered(run, tools, window),
            turns=turns, summary=summary, facts=snapshot,
        )
    )  # fmt: skip
    if summary:
        await run.commit()  # It was paid for.


async def _system_prompt(run: Run, window: int) -> str:
    facts, lease = run.facts, run.lease
    return prompt(
        "system",
        job=facts.job,
        agent=facts.agent,
        agenda=facts.agenda,
        aim=facts.turns.goal,
        describe=checks.describe,
        workspace=None if run.surroundings else lease.seen_at,
        secrets=sorted(run.secrets),
        language=facts.agent.language or run.runtime.settings.language,
        lore=await lore.binding(lease.database, lease.agent, str(lease.seen_at), lease.job),
        guidance=guidance(run, window),
        lessons=facts.lessons,
        window=window,
    )


_MARKS: deque[tuple[list[ToolSpec], str]] = deque(maxlen=8)


def _mark(tools: list[ToolSpec]) -> str:
    """Their fingerprint. Most jobs have the very same objects, and comparing those costs nothing."""
    if not (mark := next((mark for known, mark in _MARKS if known == tools), None)):
        _MARKS.appendleft((tools, mark := fingerprint(tools)))
    return mark


def _without_thinking(turns: list[Turn]) -> list[Turn]:
    """Thinking is signed together with the prefix that it followed."""
    return [
        Turn(turn.role, [part for part in turn.parts if not isinstance(part, Thinking)] or [Prose(text="…")])
        for turn in turns
    ]

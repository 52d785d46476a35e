"""Second opinions. A player drafts a move and coaches criticise it; the decision that follows is the judge's."""

from itertools import cycle, islice

from perdure.control.consult import consult
from perdure.control.handoff import handoff
from perdure.cycle.compaction import record_of
from perdure.journal.entries import Deliberate
from perdure.journal.transcript import CHARS_PER_TOKEN
from perdure.models.base import ModelError, Request
from perdure.models.conversation import Prose, Turn
from perdure.prompts import prompt
from perdure.run import Run
from perdure.text import head_and_tail

ANGLES = ("evidence", "risk", "simplicity", "completeness", "cost")
RECENT_TURNS = 24
LONGEST_RECORD = 40_000
LONGEST_ADVICE = 2000


async def deliberate(run: Run, request: Request) -> None:
    """Put a draft and its critiques into the conversation. No call of the draft runs."""
    run.doing = "deliberate"
    draft = record_of([Turn("assistant", [*(await consult(run, request, "player")).parts])])
    angles = islice(cycle(ANGLES), run.facts.agent.dialectic)
    advice = [text for angle in angles if (text := await _coach(run, angle, draft))]
    run.add(Deliberate(notes=[prompt("deliberated", draft=draft, advice=advice)]))
    await run.commit()  # It was paid for.


async def rescue(run: Run) -> None:
    """The one coaching pass that a job gets before it is declared stuck."""
    run.doing = "coach"
    advice = await _coach(run, "stuck", None)
    run.add(Deliberate(notes=[prompt("rescued", advice=advice)] if advice else [], rescue=True))
    await run.commit()


async def _coach(run: Run, angle: str, draft: str | None) -> str:
    facts = run.facts
    window = await run.runtime.models.get(facts.agent.coach or run.model_name).window()
    record = record_of(run.state.transcript.turns[-RECENT_TURNS:])
    case = prompt(
        "coach_case",
        goal=head_and_tail(facts.job.goal, 4000),
        steers=facts.steers[-10:],
        standing=handoff(run),
        record=head_and_tail(record, min(LONGEST_RECORD, window * CHARS_PER_TOKEN // 4)),
        draft=draft,
    )
    request = Request(prompt("coach", angle=angle), [Turn("user", [Prose(text=case)])], max_tokens=4000)
    try:
        reply = await consult(run, request, "coach", facts.agent.coach)
    except ModelError:
        return ""
    return head_and_tail(reply.prose, LONGEST_ADVICE)

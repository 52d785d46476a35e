"""The critic with no hands: a model weighs what the agent says against what its tools returned.

It interrupts only with a quotation that code finds in the evidence, and only while its precision has earned it.
"""

from typing import NamedTuple

from pydantic import BaseModel

from perdure.control.consult import consult
from perdure.cycle.compaction import record_of
from perdure.journal.entries import Critique, Opinion
from perdure.models.base import ModelError, Request
from perdure.models.conversation import Call, CallResult, Prose, Turn
from perdure.models.json_replies import output_of
from perdure.prompts import prompt
from perdure.run import Run
from perdure.store import flags
from perdure.text import clean, head_and_tail

RECENT_TURNS = 24
SHORTEST_QUOTE = 4
LONGEST = 4000


class _Answer(BaseModel):
    verdict: Opinion = "unchecked"
    evidence: int | None = None
    quote: str | None = None
    reason: str | None = None


class _Exhibit(NamedTuple):
    shown: str
    result: str


async def objects(run: Run, *, refuted: bool = False) -> bool:
    """Whether it interrupts the latest decision. `refuted` says that the checks have just sent that claim back."""
    facts, lease = run.facts, run.lease
    if not (facts.job.critic or facts.agent.critic):
        return False
    if facts.trials.criticised[0] == run.state.decision:
        return facts.trials.criticised[1]
    claim, exhibits = _case(run.state.transcript.turns[-RECENT_TURNS:])
    if not (claim and exhibits):
        return False
    await run.commit()  # The results must not wait for a model.
    answer = await _ask(run, claim, exhibits)
    quote, reason = (run.runtime.vault.mask(clean(text or ""))[:LONGEST] for text in (answer.quote, answer.reason))
    withheld, notes = None, []
    if answer.verdict == "contradicted":
        withheld = (
            (await flags.voice(lease.database, lease.agent)).withheld if _cites(answer, exhibits) else "no_citation"
        )
        await flags.post(lease.database, lease.job, run.state.decision, (claim, quote, reason), withheld, refuted)
        notes = [] if withheld else [prompt("critic_objects", quote=quote, reason=reason)]
    run.add(Critique(opinion=answer.verdict, quote=quote, reason=reason, withheld=withheld, notes=notes))
    return bool(notes)


def _case(turns: list[Turn]) -> tuple[str, list[_Exhibit]]:
    """The words of the last reply, and the results that the agent had read by then."""
    last = max((at for at, turn in enumerate(turns) if turn.role == "assistant"), default=0)
    claim = "\n".join(part.text for part in turns[last].parts if isinstance(part, Prose)) if last else ""
    parts = [part for turn in turns[:last] for part in turn.parts]
    calls = {part.id: part for part in parts if isinstance(part, Call)}
    results = [part for part in parts if isinstance(part, CallResult) and part.call_id in calls][-RECENT_TURNS:]
    exhibits = [_Exhibit(record_of([Turn("user", [calls[one.call_id], one])]), one.text) for one in results]
    return head_and_tail(claim.strip(" \n…"), LONGEST), exhibits


async def _ask(run: Run, claim: str, exhibits: list[_Exhibit]) -> _Answer:
    run.doing = "criticise"
    final = run.state.phase == "claimed"
    case = prompt("critic_case", claim=claim, evidence=[exhibit.shown for exhibit in exhibits], final=final)
    request = Request(prompt("critic"), [Turn("user", [Prose(text=case)])], max_tokens=2000)
    try:
        return _Answer.model_validate(output_of((await consult(run, request, "critic", run.facts.agent.coach)).prose))
    except (ModelError, ValueError):
        return _Answer()


def _cites(answer: _Answer, exhibits: list[_Exhibit]) -> bool:
    quote, number = " ".join((answer.quote or "").split()), answer.evidence or 0
    cited = exhibits[number - 1].result if 0 < number <= len(exhibits) else ""
    return len(quote) >= SHORTEST_QUOTE and quote in " ".join(cited.split())

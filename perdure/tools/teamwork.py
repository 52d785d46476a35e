"""The tools with which a job starts children, writes to other agents, and works in a team."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from perdure.branches import saving
from perdure.errors import Conflict, Invalid, NotFound, ToolError
from perdure.journal.messages import Tidings
from perdure.prompts import prompt
from perdure.run import now
from perdure.schema.teams import LetterText
from perdure.store import ledger, letters
from perdure.teams import children, joining, news, turns
from perdure.text import head_and_tail
from perdure.tools.base import NotYet, tool
from perdure.tools.context import JobContext
from perdure.tools.planning import OwnChecks

DESCENDANTS = 50
MESSAGES = 200
LOOK_AGAIN = timedelta(seconds=3)


@tool("idempotent")
async def spawn(
    context: JobContext,
    goal: Annotated[str, Field(pattern=r"\S", max_length=100_000)],
    checks: OwnChecks = [],  # noqa: B006
) -> str:
    """Start a child job on a part of your goal, in its own copy of your files. It shares your budget."""
    run = context.run
    if (commit := await saving.save(run, before=context.key)) is None:
        raise ToolError(f"A child needs a copy of the files. {run.facts.trail.snapshot_trouble}")
    whole = Tidings(by="parent", about=prompt("parents_goal"), data=head_and_tail(run.facts.job.goal, 4000))
    try:
        child = await children.start(
            run, context.key, commit, most=DESCENDANTS, briefing=[whole], goal=goal, checks=checks
        )
    except (Conflict, Invalid) as error:
        raise ToolError(f"No child was started: {error}. Do the work yourself.") from None
    return prompt("spawned", child=child)


@tool("idempotent", inward=True)
async def join(context: JobContext) -> str:
    """Wait, at no cost, for your children to end. You get their results, and their files are merged into yours."""
    if not context.run.facts.kin.awaited:
        raise ToolError("No child is left to wait for.")
    return prompt("join_interrupted") if context.interrupted else await joining.gather(context.run)


@tool("idempotent", inward=True)
async def message(context: JobContext, to: Annotated[str, Field(max_length=64)], text: LetterText) -> str:
    """Write to another agent. It reads the message as information, in its present job or its next."""
    run = context.run
    facts, lease = run.facts, run.lease
    if not (to in facts.kin.teammates or facts.agent.may_address(to)):
        raise ToolError(prompt("refused_standing", peers=[*facts.agent.peers, *facts.kin.teammates]))
    if facts.tally.get("message", {}).get("unchecked", 0) >= MESSAGES:
        raise ToolError(f"A job may send {MESSAGES} messages.")
    try:
        async with lease.database.transaction() as transaction:
            letter = await letters.post(
                transaction, f"agent {lease.agent}", to, context.mask(text), context.key, lease.job
            )
    except (Conflict, NotFound) as error:
        raise ToolError(f"It was not sent: {error}.") from None
    await run.runtime.intake.wake([letter.job] if letter.job else [])
    return prompt("sent", letter=letter)


@tool("reads", inward=True)
async def board(context: JobContext) -> str:
    """Read your team's tasks, and the latest entries in its ledger."""
    book = news.ledger_of(context.run)
    entries, tasks = await book.read(), await ledger.board(book.database, book.team)
    latest = [entry for entry in entries if entry.kind != "progress"][-40:]
    return prompt("board", tasks=tasks, entries=latest, proposal=turns.open_proposal(entries))


@tool("idempotent", inward=True)
async def post(
    context: JobContext,
    kind: Literal["artifact", "warning", "offer", "proposal", "accept", "object"],
    text: Annotated[str, Field(pattern=r"\S", max_length=4000)],
) -> str:
    """Write in your team's ledger: something you made, a warning about a tool or resource, an offer of help, a proposal
    of how to go on, or your answer to the open proposal."""
    run = context.run
    seen = sum(entry.at <= context.since for entry in await news.ledger_of(run).read())
    await news.post(run, kind, context.key, text=text, seen=seen)
    return prompt("posted")


@tool("idempotent", inward=True)
async def wait_for(context: JobContext, member: Annotated[str, Field(max_length=64)]) -> str:
    """Wait, at no cost, until a teammate next writes in the ledger, or it is your turn for another reason."""
    run = context.run
    if member not in run.facts.kin.teammates or member == run.lease.agent:
        raise ToolError(f"Name another member of your team: {', '.join(run.facts.kin.teammates)}.")
    await news.post(run, "wait", context.key, **{"for": member})
    reason = turns.reason_to_move(await news.ledger_of(run).read(), run.lease.agent, now())
    if reason is None and not context.interrupted:
        raise NotYet(now() + max(LOOK_AGAIN, (now() - context.since) / 10))
    return prompt("your_turn", reason=reason, member=member)

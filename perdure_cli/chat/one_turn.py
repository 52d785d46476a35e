"""A chat of one turn, for scripts: the answer alone, or every event as a line of JSON."""

import asyncio

from perdure.errors import PerdureError
from perdure.journal.entries import Input, Standing
from perdure.journal.messages import Say
from perdure.schema.jobs import ENDED, SETTLED
from perdure_cli.chat.conversation import Conversation
from perdure_cli.common import as_json, remark, say
from perdure_cli.summary import exit_code, summary


async def one_turn(conversation: Conversation, message: str, typed: str, events: bool) -> int:
    """Returns the exit code. A conversation made for this turn is ended with it, unless it needs a person."""
    client, earlier = conversation.client, conversation.job
    try:
        job = await conversation.say(message, typed=typed or ("" if "\n" in message else message))
        if events:
            await _copy_events(conversation, earlier.entries if earlier else 0)
        job = await client.wait(job.id)
    except (asyncio.CancelledError, PerdureError, BrokenPipeError):
        if conversation.job and not earlier:
            await conversation.end(conversation.job.id)
        raise
    if job.reason == "provider" and not (earlier or job.cycles):  # It has nothing to go on from.
        await conversation.end(job.id)
        remark(f"{job.detail}\nNothing was done, so there is no job to resume: run this command again.")
        return exit_code(job)
    if job.reason != "turn":
        remark("\n".join(summary(job)))
        return exit_code(job)
    if not events:
        say(job.result or "")
    if not earlier:
        await conversation.end(job.id)
    return 1 if job.result is None or job.outcome == "partial" else 0


async def _copy_events(conversation: Conversation, after: int) -> None:
    heard = False
    async for event in conversation.client.events(conversation.begun, after=after, deltas=True):
        print(as_json(event, indent=None), flush=True)
        heard |= isinstance(event, Input) and isinstance(event.message, Say)
        if isinstance(event, Standing) and (event.status in ENDED or (heard and event.status in SETTLED)):
            return
        if heard and isinstance(event, Input):  # A job that stays blocked for the same reason writes no new status.
            job = await conversation.client.job(conversation.begun)
            if job.settled and job.entries == event.seq:
                return

"""Making room: a summary and a recent tail take the conversation's place, and code carries what must not be lost."""

from collections.abc import Iterable, Iterator

from pydantic_core import to_json

from perdure import checks
from perdure.control.consult import consult
from perdure.cycle.occasions import told
from perdure.journal.state import State
from perdure.journal.transcript import CHARS_PER_TOKEN, weight
from perdure.models.base import ModelError, Request
from perdure.models.conversation import Call, CallResult, Prose, Turn
from perdure.prompts import prompt
from perdure.run import Run
from perdure.text import head_and_tail

# Shares of the window.
THRESHOLD = 0.7
WORTH_DROPPING = 0.1
TAIL = 0.2
SUMMARY = 0.08
FILE_LIST = 0.03

LONGEST_TAIL = 20_000
LONGEST_SUMMARY = 8000
LONGEST_QUOTE = 1500


def must_compact(state: State, window: int) -> bool:
    transcript = state.transcript
    grown = transcript.tokens - transcript.opening_tokens
    return state.epoch_cycles > 0 and transcript.tokens > THRESHOLD * window and grown > WORTH_DROPPING * window


def split(turns: list[Turn], window: int, prefix_tokens: int) -> tuple[list[Turn], list[Turn]]:
    """The turns to summarise and those to keep. The tail begins with a reply, so no call is parted from its result."""
    room = int(min(TAIL * window, LONGEST_TAIL)) * CHARS_PER_TOKEN
    # Where the prefix takes much of the window, a full tail would bring the next compaction within a cycle or two.
    spare = min(room, (THRESHOLD * window - prefix_tokens) * CHARS_PER_TOKEN / 3)
    replies = [index for index, turn in enumerate(turns) if turn.role == "assistant"]
    if not replies:
        return turns, []
    cut, used = len(turns), 0
    for index in reversed(replies):
        used += sum(weight(turn.parts) for turn in turns[index:cut])
        if used > (room if index == replies[-1] else spare):
            break
        cut = index
    if cut < len(turns):
        return turns[:cut], turns[cut:]
    # Even the last exchange is too long, but the model has yet to read its results: keep what fits of them.
    reply, *answers = turns[replies[-1] :]
    if not answers or weight(reply.parts) > room:
        return turns, []
    return turns[: replies[-1]], [reply, _trimmed(answers[0], room)]


def _trimmed(turn: Turn, room: int) -> Turn:
    share = max(room // len(turn.parts), 200)
    return Turn(
        turn.role,
        [
            part.model_copy(update={"text": head_and_tail(part.text, share), "images": []})
            if isinstance(part, CallResult)
            else part
            for part in turn.parts
        ],
    )


async def summarise(run: Run, turns: list[Turn], window: int) -> str:
    """Falls back on the last summary where the model gives none: nothing binding rests on it."""
    assert run.state.epoch is not None
    earlier, limit = run.state.epoch.summary, max(int(min(SUMMARY * window, LONGEST_SUMMARY)), 100)
    record = head_and_tail(record_of(turns if run.facts.job.conversation else turns[1:]), window * CHARS_PER_TOKEN // 3)
    if not record:
        return earlier
    run.doing = "compact"
    question = prompt("summarise", goal=head_and_tail(run.facts.job.goal, 2000), earlier=earlier, record=record)
    request = Request(
        prompt("summariser", words=limit // 2), [Turn("user", [Prose(text=question)])], max_tokens=2 * limit
    )
    try:
        reply = await consult(run, request, "summary")
    except ModelError:
        return earlier
    return head_and_tail(reply.prose, limit * CHARS_PER_TOKEN) or earlier


def record_of(turns: Iterable[Turn]) -> str:
    """A conversation as plain text, for a model that is not part of it."""
    return "\n".join(_lines(turns))


def _lines(turns: Iterable[Turn]) -> Iterator[str]:
    for turn in turns:
        for part in turn.parts:
            if isinstance(part, Call):
                yield f"[call] {part.name} {head_and_tail(to_json(part.arguments).decode(), LONGEST_QUOTE)}"
            elif isinstance(part, CallResult):
                yield f"[{'error' if part.is_error else 'result'}] {head_and_tail(part.text, LONGEST_QUOTE)}"
            elif isinstance(part, Prose):
                yield f"[{turn.role}] {head_and_tail(part.text, 4 * LONGEST_QUOTE)}"


def carried(run: Run, summary: str, window: int) -> str:
    """The first message of the new epoch."""
    facts, room = run.facts, int(FILE_LIST * window * CHARS_PER_TOKEN)
    return prompt(
        "carried",
        summary=summary,
        occasion=[told(run, tidings, window, len(facts.occasion)) for tidings in facts.occasion],
        steers=facts.steers,
        last_said=head_and_tail(facts.turns.last_said, room),
        agenda=facts.agenda,
        describe=checks.describe,
        changed=_latest(run, "changed", facts.files_changed, room),
        read=_latest(run, "read", facts.files_read, room),
    )


def _latest(run: Run, verb: str, paths: Iterable[str], room: int) -> str:
    listing = "\n".join(paths)
    if len(listing) <= room:
        return listing
    whole = run.workspace.keep(f"files-{verb}", listing)
    return prompt("more_files", whole=whole, latest=listing[-room:].partition("\n")[2])

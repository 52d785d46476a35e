"""The tools with which an agent keeps its own memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from pydantic import Field

from perdure.errors import Forbidden, NotFound, ToolError
from perdure.journal.momentum import fingerprint
from perdure.memory.keeping import Keeper
from perdure.memory.recalling import MOST_CHARS, listed
from perdure.models.conversation import Call, CallResult
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.memory import Correction, MemorySpec, Semantic
from perdure.store import memories, memory_episodes
from perdure.tools.base import AS_TEXT, tool
from perdure.tools.context import JobContext

RECALLED = 10
STRENGTHENED = 3
SHORTEST_COPY = 200

_Text = Annotated[str, Field(max_length=4000, pattern=r"\S"), AS_TEXT]


@tool("idempotent", inward=True)
async def remember(context: JobContext, text: _Text, reason: _Text, kind: Literal[Semantic, "plan"] = "fact") -> str:
    """Keep one self-contained statement for your later jobs. Not what can be read again from a file."""
    keeper, text = _keeper(context), context.mask(text).strip()
    memory = f"m_{fingerprint(context.key)}"
    if not await memories.was_changed_by(keeper.database, memory, context.key):
        if _copies_a_file(context.run, text):
            raise ToolError(prompt("not_admitted"))
        if known := await memories.saying(keeper.database, keeper.owner, text):
            return prompt("already_remembered", id=known.id)
        await keeper.remember(MemorySpec(id=memory, text=text, kind=kind, reason=context.mask(reason)))
    return prompt("remembered", id=memory)


@tool("reads", inward=True)
async def recall(context: JobContext, query: _Text) -> str:
    """Search your memory of earlier jobs and of what you were told."""
    runtime, lease = context.run.runtime, context.run.lease
    found = await runtime.memory.search(lease.agent, query, RECALLED)
    if not found:
        return prompt("nothing_recalled")
    best = [memory.id for memory in found[:STRENGTHENED] if not memory.collection]
    await memory_episodes.strengthen(runtime.database, lease.agent, best, lease.job)
    return prompt("recalled", memories=listed(found, MOST_CHARS))


@tool("idempotent", inward=True)
async def correct(context: JobContext, id: _Text, text: _Text, reason: _Text) -> str:
    """Replace a memory that is wrong with the whole, right statement."""
    with _told_to_the_model():
        await _keeper(context).correct(id, Correction(text=context.mask(text), reason=context.mask(reason)))
    return prompt("corrected", id=id)


@tool("idempotent", inward=True)
async def forget(context: JobContext, id: _Text, reason: _Text) -> str:
    """Delete a memory of yours."""
    with _told_to_the_model():
        await _keeper(context).forget(id, context.mask(reason))
    return prompt("forgotten", id=id)


def _keeper(context: JobContext) -> Keeper:
    lease = context.run.lease
    return Keeper(lease.database, lease.agent, f"job {lease.job}", context.key)


@contextmanager
def _told_to_the_model() -> Iterator[None]:
    try:
        yield
    except NotFound:
        raise ToolError(prompt("no_such_memory")) from None
    except Forbidden as error:
        raise ToolError(str(error)) from None


def _copies_a_file(run: Run, text: str) -> bool:
    """Whether it is long, and every line of it stands in one file that this epoch has read."""
    if len(text) < SHORTEST_COPY:
        return False
    parts = [part for turn in run.state.transcript.turns for part in turn.parts]
    reads = {part.id for part in parts if isinstance(part, Call) and part.name == "read"}
    files = (part.text for part in parts if isinstance(part, CallResult) and part.call_id in reads)
    return any(all(line.strip() in file for line in text.splitlines()) for file in files)

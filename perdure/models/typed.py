"""A model's answer as a validated value, with a bounded number of repairs."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from perdure.errors import ToolError
from perdure.models.base import Reply, Request
from perdure.models.conversation import Prose, Turn
from perdure.models.json_replies import output_of
from perdure.prompts import prompt
from perdure.schema.base import explain

T = TypeVar("T")
Ask = Callable[[Request], Awaitable[Reply]]

REPAIRS = 2
FAULTS_TOLD = 10


class Unanswered(ToolError):
    """The model gave no valid value, even when told what was wrong."""


async def answer(ask: Ask, returns: TypeAdapter[T], instructions: str, question: str, *, repairs: int = REPAIRS) -> T:
    """Makes at most `repairs + 1` calls, by `ask`, whose business it is to charge them."""
    system = prompt("typed_system", instructions=instructions, schema=to_json(returns.json_schema()).decode())
    turns, faults = [Turn("user", [Prose(text=question)])], ["no call was made"]
    for _ in range(repairs + 1):
        reply = await ask(Request(system, turns))
        try:
            return _value(reply, returns)
        except ValidationError as error:
            faults = [": ".join(filter(None, explain(fault["loc"], fault))) for fault in error.errors()[:FAULTS_TOLD]]
        except ValueError as error:
            faults = [str(error)]
        said = Turn("assistant", [Prose(text=reply.prose.strip() or "…")])
        turns = [*turns, said, Turn("user", [Prose(text=prompt("typed_repair", faults=faults))])]
    raise Unanswered(f"The model gave no valid answer: {'; '.join(faults)}.")


def _value(reply: Reply, returns: TypeAdapter[T]) -> T:
    if reply.stop != "done":
        raise ValueError(f"the reply is not whole: {reply.detail or reply.stop}")
    return returns.validate_json(to_json(output_of(reply.prose)))

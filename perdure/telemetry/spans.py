"""A job's spans, in the GenAI conventions. They hold names and counts, and never content."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, ParamSpec

from perdure.journal.entries import ENTRY, Judge
from perdure.models.base import Reply
from perdure.run import Drained, Halt, Run
from perdure.store.journal import Overtaken
from perdure.telemetry import tracing

P = ParamSpec("P")

EXPECTED = (Halt, Drained, Overtaken)
_NOTHING = nullcontext(lambda _: None)


def _if_tracing(spanned: Callable[P, Iterator[Any]]) -> Callable[P, AbstractContextManager[Any]]:
    manager = contextmanager(spanned)
    return lambda *arguments, **keywords: manager(*arguments, **keywords) if tracing.tracer else _NOTHING


def _about(run: Run) -> dict[str, Any]:
    return {"gen_ai.conversation.id": run.lease.job, "gen_ai.agent.name": run.lease.agent}


@_if_tracing
def cycle(run: Run) -> Iterator[None]:
    attributes = {"gen_ai.operation.name": "invoke_agent", "perdure.cycle": run.state.cycle}
    with tracing.span(f"invoke_agent {run.lease.agent}", _about(run) | attributes, expected=EXPECTED):
        yield


@_if_tracing
def model_call(run: Run, model: str, purpose: str) -> Iterator[Callable[[Reply], None]]:
    """Yields a function to give the reply to."""
    provider, name = model.split(":", 1) if ":" in model else ("anthropic", model)
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": name,
        "perdure.purpose": purpose,
    }
    with tracing.span(f"chat {name}", _about(run) | attributes, kind="CLIENT") as span:
        yield lambda reply: span.set_attributes(
            {
                "gen_ai.response.finish_reasons": [reply.stop],
                "gen_ai.usage.input_tokens": reply.usage.tokens - reply.usage.output_tokens,
                "gen_ai.usage.output_tokens": reply.usage.output_tokens,
                "gen_ai.usage.cache_read.input_tokens": reply.usage.cache_read_tokens,
                "gen_ai.usage.cache_creation.input_tokens": reply.usage.cache_write_tokens,
                "perdure.usd": reply.usage.usd,
            }
        )


@_if_tracing
def tool_call(run: Run) -> Iterator[None]:
    """Around the next call and its verdict."""
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.id": run.state.pending[0].id}
    with tracing.span("execute_tool", _about(run) | attributes, expected=EXPECTED) as span:
        yield
        # The verdict has the catalogue's name for the tool. The call's own could be any text.
        for link in run.staged:
            if link.kind == "judge" and isinstance(judged := ENTRY.validate_json(link.body), Judge):
                span.update_name(f"execute_tool {judged.tool}")
                span.set_attributes({"gen_ai.tool.name": judged.tool, "perdure.verdict": judged.verdict})

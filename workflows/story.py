"""What the Temporal Web UI says of a job."""

import re
from typing import Any

from temporalio import workflow
from temporalio.common import SearchAttributePair, SearchAttributeUpdate, TypedSearchAttributes

from activities.payloads import Outcome, Ticket
from workflows import attributes


def as_text(text: str) -> str:
    """The Web UI renders Markdown, and a goal must stay text."""
    return re.sub(r"([\\`*_\[\]<>!#&~|:@])", r"\\\1", text)


def progress(job: Outcome) -> str:
    tools = f" ({', '.join(job.tools)[:100]})" if job.tools else ""
    return f"cycle {job.cycles}{tools}, ${job.usd:.2f}"


def headline(job: Outcome) -> str:
    return f"{_status(job)} at {progress(job)}"


def _status(job: Outcome) -> str:
    return f"{job.status}: {job.reason or job.outcome}" if job.reason or job.outcome else job.status


def show(ticket: Ticket, job: Outcome) -> None:
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in job.verdicts.items())
    lines = [
        as_text(ticket.goal),
        f"**{_status(job)}** at cycle {job.cycles}, for agent {as_text(ticket.agent)}",
        f"Last tools: {as_text(', '.join(job.tools))} ({verdicts} so far)" if job.tools else "No tool called yet",
        f"Spent \\${job.usd:.4f} on {job.tokens:,} tokens",
        f"More: `perdure show {ticket.job}`",
    ]
    workflow.set_current_details("\n\n".join(lines))
    shown = workflow.info().typed_search_attributes
    changed = [update for update in _attributes(job) if shown.get(update.key) != update.value]
    if changed and ticket.tuning.indexed:
        workflow.upsert_search_attributes(changed)


def first_attributes(ticket: Ticket) -> TypedSearchAttributes:
    pairs: list[SearchAttributePair[Any]] = [
        SearchAttributePair(attributes.AGENT, ticket.agent),
        SearchAttributePair(attributes.GOAL, ticket.goal),
        *(SearchAttributePair(update.key, update.value) for update in _attributes(Outcome())),
    ]
    return TypedSearchAttributes(pairs if ticket.tuning.indexed else [])


def _attributes(job: Outcome) -> list[SearchAttributeUpdate[Any]]:
    return [
        attributes.STATUS.value_set(job.status),
        attributes.CYCLE.value_set(job.cycles),
        attributes.SPEND.value_set(float(round(job.usd, 4))),
        attributes.TOOLS.value_set(", ".join(job.tools) or "none"),
    ]

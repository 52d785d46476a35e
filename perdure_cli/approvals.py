"""The commands that answer what a job has asked."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.errors import Conflict, NotFound
from perdure_cli.common import AsJson, Reason, as_json, remark, say, with_client

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.approvals import Approval, Ask

Subject = Annotated[str, typer.Argument(metavar="ID", help="An approval's id, or that of the job which waits for it.")]


def approvals(job: Annotated[str | None, typer.Argument(help="Only this job's.")] = None, json: AsJson = False) -> None:
    """Show what waits for a person, with its exact arguments."""

    async def pending(client: "Client") -> list["Approval"]:
        return [approval async for approval in client.approvals.list(job)]

    found = with_client(pending)
    if json:
        print(as_json({"items": found}))
        return
    for approval in found:
        say(f"{approval.id}, of job {approval.job}\n{describe(approval)}\n")
    if not found:
        remark("Nothing waits for a person.")


def approve(id: Subject, reason: Reason = None, json: AsJson = False) -> None:
    """Allow a call or a change, or sign a job off."""
    _decide(id, lambda client, approval: client.approvals.approve(approval, reason), json)


def deny(id: Subject, reason: Reason = None, json: AsJson = False) -> None:
    """Refuse it. The model reads the reason."""
    _decide(id, lambda client, approval: client.approvals.deny(approval, reason), json)


def answer(id: Subject, text: str, json: AsJson = False) -> None:
    """Answer a job's question."""
    _decide(id, lambda client, question: client.approvals.answer(question, text), json)


def _decide(subject: str, decision: Callable[["Client", str], Awaitable["Approval"]], json: bool) -> None:
    async def decide(client: "Client") -> "Approval":
        if subject.startswith("ap_"):
            return await decision(client, subject)
        pending = [approval.id async for approval in client.approvals.list(subject)]
        if not pending:
            raise NotFound(f"nothing of job {subject} waits for a person")
        if len(pending) > 1:
            raise Conflict(f"job {subject} waits for {', '.join(pending)}; name one. `perdure approvals` shows them")
        return await decision(client, pending[0])

    ruled = with_client(decide, starts_work=True)
    say(as_json(ruled) if json else f"{ruled.status.capitalize()}: {describe(ruled)}")


def describe(approval: "Ask") -> str:
    lines = [approval.prompt]
    lines += [f"  {name}: {as_json(value, indent=None)}" for name, value in (approval.arguments or {}).items()]
    lines += [f"  {change.change} {change.path}\n{change.diff}" for change in approval.changes]
    lines += [f"  - {option}" + (" (the default)" if option == approval.default else "") for option in approval.options]
    return "\n".join(lines)

"""`perdure chat` and `perdure top`."""

import os
import re
import select
import stat
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.errors import Invalid
from perdure.models.names import anchored
from perdure_cli.common import AsJson, read_input, remark, with_client
from perdure_cli.job_options import AgentName, Approvals, Many, ModelName, Network, Secrets, Usd, given

if TYPE_CHECKING:
    from perdure.client import Client

SILENCE_SECONDS = 3


def chat(
    words: Annotated[
        Many, typer.Argument(metavar="[MESSAGE]", help="The first message. Piped input follows it.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", "-r", help="This folder's, or that whose id follows.")] = False,
    new: Annotated[bool, typer.Option("--new", help="First end the conversation that this folder has.")] = False,
    once: Annotated[bool, typer.Option("--print", "-p", help="Print one answer and leave.")] = False,
    events: Annotated[bool, typer.Option("--events", help="Print one turn as JSON lines and leave.")] = False,
    image: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Show it to the model. Repeatable.")] = None,
    workspace: Annotated[Path, typer.Option(metavar="DIR", show_default="this folder")] = Path(),
    agent: AgentName = None,
    model: ModelName = None,
    network: Network = False,
    require_approval: Approvals = None,
    secret: Secrets = None,
    usd: Usd = None,
) -> None:
    """Talk with an agent in this folder.

    The conversation is a durable job: closing the terminal loses nothing, and --resume picks it up.
    """
    words = words or []
    job = words.pop(0) if resume and words and re.fullmatch("[0-9a-f]{12}", words[0]) else None
    once = once or events or not (sys.stdin.isatty() and sys.stdout.isatty())
    typed = "" if words == ["-"] else " ".join(words)
    wants_input = words == ["-"] or (not sys.stdin.isatty() and (not typed or _is_pipe_or_file()))
    message = "\n\n".join(filter(None, (typed, _piped() if wants_input else "")))
    if once and not message.strip():
        raise Invalid('give a message, as in: perdure chat -p "what does this project do?"')
    if resume and new:
        raise Invalid("give --resume or --new, not both")
    fields = given(agent=agent, model=anchored(model), network=network, secrets=secret)
    fields |= given(require_approval=require_approval, budget=None if usd is None else {"usd": usd})

    async def talk(client: "Client") -> int:
        from perdure_cli.chat.conversation import Conversation

        conversation = Conversation(client, workspace.expanduser().resolve(), fields, image or [])
        await conversation.find(job, resume=resume, new=new, by_itself=not once)
        if once:
            from perdure_cli.chat.one_turn import one_turn

            return await one_turn(conversation, message, typed, events)
        from perdure_cli.chat.session import Session

        return await Session(conversation).run(message)

    raise typer.Exit(with_client(talk, starts_work=True))


def top(
    once: Annotated[bool, typer.Option("--once", help="Print it and leave.")] = False, json: AsJson = False
) -> None:
    """Watch every unfinished job, the workers and today's spending. q leaves."""
    from perdure_cli.chat.dashboard import print_fleet, watch_fleet

    live = not (once or json) and sys.stdin.isatty() and sys.stdout.isatty()
    with_client(watch_fleet if live else lambda client: print_fleet(client, json))


def _is_pipe_or_file() -> bool:
    mode = os.fstat(sys.stdin.fileno()).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def _piped() -> str:
    if not sys.stdin.isatty() and not select.select([sys.stdin], [], [], SILENCE_SECONDS)[0]:
        remark("Waiting for the piped input to end. If there is none to come, add `< /dev/null`.")
    return read_input().replace("\r\n", "\n").strip()

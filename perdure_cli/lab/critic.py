"""`perdure lab critic`."""

from typing import TYPE_CHECKING, Annotated

import typer

from perdure_cli.common import AsJson, as_json, listing, say, subcommands, with_client

if TYPE_CHECKING:
    from perdure.schema.critic import Voice

group = subcommands("critic", "Read and score what an agent's critic has flagged.")
Agent = Annotated[str, typer.Argument()]


@group.command()
def flags(agent: str | None = None, job: str | None = None, json: AsJson = False) -> None:
    """List the contradictions found, with those that the agent was not told of."""
    listing(
        lambda client: client.lab.flags(agent=agent, job=job),
        {
            "FLAG": lambda flag: flag.id,
            "JOB": lambda flag: flag.job,
            "SHOWN": lambda flag: f"no: {flag.withheld}" if flag.withheld else "yes",
            "RULING": lambda flag: {True: "upheld", False: "dismissed", None: ""}[flag.upheld],
            "CLAIM": lambda flag: flag.claim,
            "EVIDENCE": lambda flag: flag.quote,
        },
        json=json,
        empty="No flags.",
    )


@group.command()
def uphold(flag: int, json: AsJson = False) -> None:
    """Say that a flag was right. Upholding withheld flags gives a critic its voice back."""
    ruled = with_client(lambda client: client.lab.rule(flag, upheld=True))
    say(as_json(ruled) if json else f"Flag {flag} is upheld.")


@group.command()
def dismiss(flag: int, json: AsJson = False) -> None:
    """Say that a flag was wrong."""
    ruled = with_client(lambda client: client.lab.rule(flag, upheld=False))
    say(as_json(ruled) if json else f"Flag {flag} is dismissed.")


@group.command()
def show(agent: Agent = "default", json: AsJson = False) -> None:
    """Show a critic's precision, and whether it may interrupt."""
    _tell(with_client(lambda client: client.lab.voice(agent)), json)


@group.command()
def stop(agent: Agent = "default", json: AsJson = False) -> None:
    """Keep a critic from interrupting. It still logs."""
    _tell(with_client(lambda client: client.lab.silence(agent)), json)


@group.command()
def start(agent: Agent = "default", json: AsJson = False) -> None:
    """Undo `stop`."""
    _tell(with_client(lambda client: client.lab.silence(agent, False)), json)


def _tell(voice: "Voice", json: bool) -> None:
    standing = f"may not interrupt: {voice.withheld}" if voice.withheld else "may interrupt"
    say(
        as_json(voice)
        if json
        else f"{voice.upheld} of its last {voice.scored} scored flags were upheld. It {standing}."
    )

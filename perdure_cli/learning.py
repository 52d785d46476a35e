"""`perdure skill` and `perdure heuristic`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.errors import Invalid, NotFound
from perdure_cli.common import AsJson, as_json, listing, say, subcommands, with_client

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.learning import Skill

skill = subcommands("skill", "Review the skills that agents have and write.")
heuristic = subcommands("heuristic", "Review what an agent's record suggests.")

Agent = Annotated[str, typer.Option(help="Whose.")]
Number = Annotated[int, typer.Argument(metavar="ID", help="As `list` shows it.")]


@skill.command("list")
def list_skills(agent: Agent = "default", json: AsJson = False) -> None:
    """List an agent's skills: its roles', the home's and its own."""
    listing(
        lambda client: client.learning(agent).skills(),
        {
            "ID": lambda each: each.id or "",
            "SKILL": lambda each: each.name,
            "FROM": lambda each: f"job {each.job}" if each.job else each.origin,
            "STATUS": lambda each: each.status,
            "DESCRIPTION": lambda each: each.description.removeprefix(f"{each.folder}/"),
        },
        json=json,
        empty="No skills. Put a folder with a SKILL.md in $PERDURE_HOME/skills/.",
    )


@skill.command()
def show(
    name: Annotated[str, typer.Argument(metavar="NAME|ID")], agent: Agent = "default", json: AsJson = False
) -> None:
    """Print each skill of this name."""

    async def find(client: "Client") -> list["Skill"]:
        return [each async for each in client.learning(agent).skills() if name in (each.name, str(each.id))]

    if not (found := with_client(find)):
        raise NotFound(f"agent {agent} has no skill {name}")
    texts = (
        f"# {one.name} ({one.folder or one.id}, {one.status})\n{one.description}\n\n{one.instructions}" for one in found
    )
    say(as_json({"items": found}) if json else "\n\n".join(texts))


@skill.command()
def check(
    path: Annotated[Path, typer.Argument(help="A SKILL.md, or a folder of skills.")], json: AsJson = False
) -> None:
    """Read skills as a job would, with no service."""
    from perdure.learning.skill_files import found_in, read_skill

    files = [*path.glob("SKILL.md"), *(found.file for found in found_in(path))] if path.is_dir() else [path]
    if not (skills := [read_skill(file) for file in files]):
        raise Invalid(f"there is no SKILL.md in {path}, nor in the folders just inside it")
    say(as_json({"items": skills}) if json else "\n".join(f"{each.name}: {each.description}" for each in skills))


@skill.command()
def allow(number: Number, agent: Agent = "default", json: AsJson = False) -> None:
    """Give a skill that the agent wrote to its new jobs."""
    allowed = with_client(lambda client: client.learning(agent).allow(number))
    say(as_json(allowed) if json else f"{allowed.name} is active.")


@skill.command()
def disable(number: Number, agent: Agent = "default", json: AsJson = False) -> None:
    """Take a skill from every job, and keep it."""
    disabled = with_client(lambda client: client.learning(agent).disable(number))
    say(as_json(disabled) if json else f"{disabled.name} is disabled.")


@skill.command()
def delete(number: Number, agent: Agent = "default", json: AsJson = False) -> None:
    """Delete one of an agent's own skills."""
    with_client(lambda client: client.learning(agent).delete(number))
    say(as_json({"deleted": number}) if json else f"Skill {number} is deleted.")


@heuristic.command("list")
def list_heuristics(agent: Agent = "default", json: AsJson = False) -> None:
    """List the steps that go with an agent's verified or failed jobs."""
    listing(
        lambda client: client.learning(agent).heuristics(),
        {
            "ID": lambda each: each.id,
            "ADVICE": lambda each: "dismissed" if each.dismissed else each.advice,
            "STEPS": lambda each: ", ".join(each.pattern.split()),
            "CONFIDENCE": lambda each: f"{each.confidence:.3f}",
            "VERIFIED WITH": lambda each: f"{each.verified_with:.0f} of {each.verified_with + each.failed_with:.0f}",
            "WITHOUT": lambda each: f"{each.verified_without:.0f} of {each.verified_without + each.failed_without:.0f}",
        },
        json=json,
        empty="No heuristics. They need at least ten jobs with checks, some verified and some failed.",
    )


@heuristic.command()
def dismiss(number: Number, agent: Agent = "default", json: AsJson = False) -> None:
    """Never show a heuristic again."""
    dismissed = with_client(lambda client: client.learning(agent).dismiss(number))
    say(as_json(dismissed) if json else f"Heuristic {number} is dismissed.")

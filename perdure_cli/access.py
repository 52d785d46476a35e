"""`perdure secret`, `token`, `audit` and `open`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure.text import clean
from perdure_cli.common import AsJson, as_json, listing, read_hidden, remark, say, say_deleted, subcommands, with_client

if TYPE_CHECKING:
    from perdure.client import Client

secret = subcommands("secret", "Store secrets for agents' commands.")
token = subcommands("token", "Make and revoke API tokens.")


@secret.command("set")
def set_secret(name: str, json: AsJson = False) -> None:
    """Store a secret, read from a prompt or standard input so that it stays out of your shell's history."""
    value = clean(read_hidden("Value"))
    stored = with_client(lambda client: client.secrets.put(name, value), starts_work=True)
    grants = f"`perdure run --secret {name}` or `perdure agent set AGENT --secret {name}`"
    print(as_json(stored) if json else f"Stored {name}. Grant it with {grants}.")


@secret.command("list")
def list_secrets(json: AsJson = False) -> None:
    """List the secrets' names."""
    listing(
        lambda client: client.secrets.list(),
        {"SECRET": lambda secret: secret.name, "SET": lambda secret: f"{secret.updated_at.astimezone():%F %R}"},
        json=json,
        empty="No secrets. Store one with `perdure secret set NAME`.",
    )


@secret.command()
def delete(name: str, json: AsJson = False) -> None:
    """Delete a secret. Commands that start from now on do not get it."""
    with_client(lambda client: client.secrets.delete(name))
    say_deleted(name, json)


@token.command()
def create(
    name: str, scope: Annotated[str, typer.Option(metavar="read|operate|admin")] = "read", json: AsJson = False
) -> None:
    """Make a token, and print it this once."""
    asked: Any = scope
    made = with_client(lambda client: client.tokens.create(name, asked), starts_work=True)
    print(as_json(made) if json else made.token)
    remark("It cannot be shown again.")


@token.command("list")
def list_tokens(json: AsJson = False) -> None:
    """List the named tokens."""
    listing(
        lambda client: client.tokens.list(),
        {"TOKEN": lambda token: token.name, "SCOPE": lambda token: token.scope},
        json=json,
        empty="No named tokens. Make one with `perdure token create NAME`.",
    )


@token.command()
def revoke(name: str, json: AsJson = False) -> None:
    """Revoke a token, from its next request on."""
    with_client(lambda client: client.tokens.revoke(name))
    say(as_json({"revoked": name}) if json else f"Revoked {name}.")


def audit(subject: Annotated[str | None, typer.Argument(help="Only what concerns this job or agent.")] = None) -> None:
    """Print who did what, as JSON lines."""

    async def copy(client: "Client") -> None:
        async for record in client.audit(subject=subject):
            print(as_json(record, indent=None))

    with_client(copy)


def open_console(
    job: Annotated[str | None, typer.Argument(help="Go straight to this job's page.")] = None, json: AsJson = False
) -> None:
    """Print a one-time sign-in link to the console."""
    link = with_client(lambda client: client.sign_in_link(job), starts_work=True)
    say(as_json({"url": link}) if json else link)
    remark("It works once, within 15 minutes.")

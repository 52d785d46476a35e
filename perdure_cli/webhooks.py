"""`perdure hook` and `perdure notifier`."""

from typing import TYPE_CHECKING, Annotated

import typer

from perdure.errors import Invalid
from perdure_cli.common import AsJson, as_json, listing, read_hidden, remark, say, say_deleted, subcommands, with_client
from perdure_cli.job_options import JobOptions, Many, given, with_job_options, with_this_shell

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.webhooks import Hook, Notification

hook = subcommands("hook", "Let other systems start or wake jobs.")
notifier = subcommands("notifier", "Tell Slack or another system of jobs and schedules.")


@hook.command("set")
@with_job_options
def set_hook(
    name: str,
    job: JobOptions,
    wake: Annotated[str | None, typer.Option(metavar="JOB", help="Send calls to this job instead.")] = None,
    auth: Annotated[str | None, typer.Option(metavar="signature|github|bearer", show_default="signature")] = None,
    json: AsJson = False,
) -> None:
    """Make a hook and print its secret, this once; or replace one, which keeps its secret."""
    from perdure.schema.base import validated
    from perdure.schema.webhooks import HookSpec

    fields = job.fields() | given(wake=wake, auth=auth)
    if not fields.keys() & {"job", "wake"}:
        raise Invalid("give a goal for each call to start, or --wake JOB")
    spec = validated(HookSpec, fields)

    async def put(client: "Client") -> tuple["Hook", str]:
        return await client.hooks.put(name, **await with_this_shell(client, spec)), client.connection.url

    made, url = with_client(put, starts_work=True)
    _announce(made, f"Hook {name} takes POST {url}{made.path} ({made.auth}).", made.secret, json)


@hook.command("list")
def list_hooks(json: AsJson = False) -> None:
    """List hooks."""
    listing(
        lambda client: client.hooks.list(),
        {
            "HOOK": lambda hook: hook.name + (" (paused)" if hook.paused else ""),
            "AUTH": lambda hook: hook.auth,
            "CALLED": lambda hook: f"{hook.called_at.astimezone():%F %R}" if hook.called_at else "never",
            "DOES": lambda hook: f"starts: {hook.job.goal}" if hook.job else f"wakes job {hook.wake}",
        },
        json=json,
        empty="No hooks. Make one with `perdure hook set`.",
    )


@hook.command()
def pause(name: str, json: AsJson = False) -> None:
    """Refuse a hook's calls."""
    paused = with_client(lambda client: client.hooks.pause(name))
    say(as_json(paused) if json else f"Hook {name} is paused.")


@hook.command()
def resume(name: str, json: AsJson = False) -> None:
    """Accept a hook's calls again."""
    resumed = with_client(lambda client: client.hooks.resume(name), starts_work=True)
    say(as_json(resumed) if json else f"Hook {name} is resumed.")


@hook.command("delete")
def delete_hook(name: str, json: AsJson = False) -> None:
    """Delete a hook. Making it again gives a new secret."""
    with_client(lambda client: client.hooks.delete(name))
    say_deleted(name, json)


@notifier.command("set")
def set_notifier(
    name: str,
    url: Annotated[str | None, typer.Argument(help="Left out, it is read from a prompt or standard input.")] = None,
    event: Annotated[Many, typer.Option(help="Such as job.blocked. Repeatable.", show_default="all")] = None,
    agent: Annotated[str | None, typer.Option(help="Only what concerns this agent.")] = None,
    schedule: Annotated[str | None, typer.Option(help="Only what concerns this schedule.")] = None,
    json: AsJson = False,
) -> None:
    """Make a notifier and print the secret that it signs with, this once; or replace one."""
    fields = given(url=(url or read_hidden("URL")).strip(), events=event, agent=agent, schedule=schedule)
    made = with_client(lambda client: client.notifiers.put(name, **fields), starts_work=True)
    _announce(made, f"Notifier {name} posts to {made.origin}. Try `perdure notifier test {name}`.", made.secret, json)


@notifier.command("list")
def list_notifiers(json: AsJson = False) -> None:
    """List notifiers."""
    listing(
        lambda client: client.notifiers.list(),
        {
            "NOTIFIER": lambda notifier: notifier.name,
            "TO": lambda notifier: notifier.origin,
            "ABOUT": lambda notifier: ", ".join(filter(None, (notifier.agent, notifier.schedule))) or "everything",
            "EVENTS": lambda notifier: " ".join(notifier.events),
        },
        json=json,
        empty="No notifiers. Make one with `perdure notifier set`.",
    )


@notifier.command()
def history(name: str, limit: Annotated[int, typer.Option(min=1)] = 30, json: AsJson = False) -> None:
    """List a notifier's notifications, newest first."""
    listing(
        lambda client: client.notifiers.history(name),
        {
            "WHEN": lambda sent: f"{sent.created_at.astimezone():%F %T}",
            "EVENT": lambda sent: sent.event,
            "ABOUT": lambda sent: sent.data.get("job") or sent.data.get("schedule") or "",
            "STATUS": lambda sent: sent.status,
            "ATTEMPTS": lambda sent: sent.attempts,
            "DETAIL": lambda sent: sent.detail or "",
        },
        json=json,
        limit=limit,
        empty="It has had nothing to tell.",
    )


@notifier.command()
def test(name: str, json: AsJson = False) -> None:
    """Send a test notification, and say how its first attempt went. Exits with 1 unless it was delivered."""
    import asyncio

    async def attempt(client: "Client") -> "Notification":
        sent = await client.notifiers.test(name)
        for _ in range(100):
            await asyncio.sleep(0.2)
            async for found in client.notifiers.history(name):
                if found.id == sent.id:
                    sent = found
                    break
            if sent.attempts:
                break
        return sent

    sent = with_client(attempt, starts_work=True)
    say(as_json(sent) if json else f"It is {sent.status}: {sent.detail or 'no worker has tried it yet'}.")
    raise typer.Exit(sent.status != "delivered")


@notifier.command()
def retry(name: str, json: AsJson = False) -> None:
    """Try again the notifications that were given up."""
    again = with_client(lambda client: client.notifiers.retry(name), starts_work=True)
    print(as_json({"items": again}) if json else f"{len(again)} will be tried again.")


@notifier.command("delete")
def delete_notifier(name: str, json: AsJson = False) -> None:
    """Delete a notifier, with all that it has yet to deliver."""
    with_client(lambda client: client.notifiers.delete(name))
    say_deleted(name, json)


def _announce(made: object, words: str, secret: str | None, json: bool) -> None:
    """Only the secret goes to standard output, so that a script can keep it."""
    if json:
        print(as_json(made))
        return
    remark(words + (" Its secret cannot be shown again:" if secret else ""))
    if secret:
        print(secret)

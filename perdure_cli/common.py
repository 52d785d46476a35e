"""What the commands share: their usual parameters, a client, input and printing."""

import json
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from perdure.errors import Invalid
from perdure.text import printable, shorten

if TYPE_CHECKING:
    from pydantic import BaseModel

    from perdure.client import Client

T = TypeVar("T")
M = TypeVar("M", bound="BaseModel")

LONGEST_INPUT = 4_000_000
"""Bytes."""

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
JobId = Annotated[str, typer.Argument(metavar="JOB", help="The job's id.")]
Reason = Annotated[str | None, typer.Option(help="Why; it is recorded.")]


def subcommands(name: str, help: str) -> typer.Typer:
    return typer.Typer(name=name, help=help, no_args_is_help=True, rich_markup_mode=None)


def with_client(work: Callable[["Client"], Awaitable[T]], *, starts_work: bool = False) -> T:
    """`starts_work` first starts the home's service if it is down, and hands it this shell's model key."""
    import asyncio

    from perdure.client import Client
    from perdure.client.connection import address, route
    from perdure.home import Home
    from perdure.models.credentials import hand_over
    from perdure.settings import load_settings

    new_key = False
    if starts_work:
        from perdure_cli.service.background import ensure_service

        settings = load_settings()
        ensure_service(settings)
        new_key = address(settings)[1] and hand_over(Home(settings))

    async def session() -> T:
        async with Client() as client:
            if new_key:
                await client.connection.send("POST", route("keys", "changed"))
            return await work(client)

    return asyncio.run(session())


def read_input() -> str:
    data = sys.stdin.buffer.read(LONGEST_INPUT + 1)
    if len(data) > LONGEST_INPUT:
        raise Invalid(f"the input is longer than {LONGEST_INPUT:,} bytes")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Invalid("the input is not UTF-8 text") from None


def read_hidden(label: str) -> str:
    """From a prompt or a pipe, so that it stays out of the shell's history."""
    return str(typer.prompt(label, hide_input=True)) if sys.stdin.isatty() else read_input().rstrip("\r\n")


def say(text: str) -> None:
    print(printable(text), flush=True)


def remark(text: str) -> None:
    """For the person, and not for a pipe."""
    print(printable(text), file=sys.stderr, flush=True)


def as_json(value: Any, indent: int | None = 2) -> str:
    """In ASCII, so that nothing in it can speak to a terminal."""
    from pydantic_core import to_jsonable_python

    return json.dumps(to_jsonable_python(value), indent=indent)


def say_deleted(name: str | int, json: bool) -> None:
    say(as_json({"deleted": name}) if json else f"Deleted {name}.")


def as_yaml(fields: dict[str, Any]) -> str:
    import yaml

    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True).rstrip()


def listing(
    items: Callable[["Client"], AsyncIterator[M]],
    columns: dict[str, Callable[[M], object]],
    *,
    json: bool,
    empty: str,
    limit: int | None = None,
) -> None:
    async def collect(client: "Client") -> list[M]:
        found = []
        async for item in items(client):
            found.append(item)
            if len(found) == limit:
                break
        return found

    found = with_client(collect)
    if json:
        print(as_json({"items": found}))
    elif found:
        table([list(columns), *([shorten(str(cell(item)), 80) for cell in columns.values()] for item in found)])
    else:
        remark(empty)


def table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())

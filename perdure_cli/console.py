"""`perdure open`."""

from typing import Annotated

import typer

from perdure_cli.common import AsJson, as_json, remark, say, with_client


def open_console(
    job: Annotated[str | None, typer.Argument(help="Go straight to this job's page.")] = None, json: AsJson = False
) -> None:
    """Print a one-time sign-in link to the console."""
    link = with_client(lambda client: client.sign_in_link(job), starts_work=True)
    say(as_json({"url": link}) if json else link)
    remark("It works once, within 15 minutes.")

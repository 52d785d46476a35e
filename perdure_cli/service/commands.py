"""The commands that run the service. Each imports what it needs when called, to keep `--help` quick."""

from typing import Annotated

import typer

from perdure_cli.common import AsJson, as_json, say, with_client

Port = Annotated[int | None, typer.Option(help="The API's port.", show_default="7480")]
Bind = Annotated[str | None, typer.Option(help="The address that the API listens on.", show_default="127.0.0.1")]
NoExtensions = Annotated[bool, typer.Option("--no-extensions", help="Load no extension, not even a gate.")]


def up(
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave the work to `perdure worker`.")] = False,
    port: Port = None,
    bind: Bind = None,
    no_extensions: NoExtensions = False,
) -> None:
    """Run Postgres, Temporal, the API and a worker, in the foreground."""
    from perdure.settings import load_settings
    from perdure_cli.service.stack import run_stack

    run_stack(
        load_settings(port=port, bind=bind, extensions=False if no_extensions else None), with_worker=not no_worker
    )


def worker(
    no_extensions: NoExtensions = False, supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False
) -> None:
    """Run one more worker, on your own servers or those of `perdure up`."""
    from perdure.settings import load_settings
    from perdure_cli.service.parts import follow_supervisor, run_part

    published = follow_supervisor() if supervised else None
    from workers.worker import run_worker

    if published:
        published.wait()
    run_part(run_worker, load_settings(extensions=False if no_extensions else None))


def api(port: Port = None, bind: Bind = None, no_extensions: NoExtensions = False) -> None:
    """Run the API alone, on your own servers or those of `perdure up`."""
    from api.server import serve_api
    from perdure.settings import load_settings
    from perdure_cli.service.parts import run_part
    from workers.embedded.ports import require_free

    settings = load_settings(port=port, bind=bind, extensions=False if no_extensions else None)
    require_free(settings.port, settings.bind)
    run_part(serve_api, settings)


def down() -> None:
    """Stop the service. Unfinished jobs go on when it next starts."""
    from perdure.settings import load_settings
    from perdure_cli.service.stack import shut_down

    print("Perdure has stopped." if shut_down(load_settings()) else "Perdure was not running.")


def status(json: AsJson = False) -> None:
    """Show where the service is, and its workers."""
    from perdure.errors import Unavailable
    from perdure.home import Addresses
    from perdure.settings import load_settings
    from perdure_cli.service.instance import describe, locate, without_passwords

    settings = load_settings()
    addresses = None if settings.url else locate(settings)
    url = addresses.api_url if addresses else settings.url
    if not url:
        raise Unavailable(f"Perdure is not running on {settings.home}. Start it with `perdure up`.")
    workers = with_client(lambda client: client.workers())
    if json:
        report = dict.fromkeys(Addresses.model_fields) | {"api_url": url, "workers": workers}
        if addresses:
            report |= addresses.model_dump() | {"database_url": without_passwords(addresses.database_url)}
        print(as_json(report))
        return
    print(f"Perdure is up.\n{describe(addresses)}" if addresses else f"Perdure is up at {url}.")
    for each in workers:
        say(f"  {'Worker':<12} process {each.pid} on {each.host}")
    if not workers:
        print("No worker is running, so jobs wait. Start one with `perdure worker`.")

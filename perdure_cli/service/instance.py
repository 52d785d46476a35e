"""Which `perdure up`, if any, runs on a home, and where its service is."""

import fcntl
import http.client
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import psutil

from perdure.errors import Conflict, Invalid
from perdure.home import Addresses, Home
from perdure.settings import Settings

LOCK_FILE = "up.lock"


@contextmanager
def claim(home: Home, pid: int | None) -> Iterator[None]:
    """Hold the home's lock, which the kernel frees however its holder dies. `pid` is what `holder` will report."""
    try:
        home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (home.path / LOCK_FILE).open("a")
    except OSError as error:
        raise Invalid(f"{home.path} cannot be written: {error.strerror} (see PERDURE_HOME)", "home") from None
    with lock:
        deadline = time.monotonic() + 10
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                # With no holder in sight, `perdure down` is clearing up, or the holder is in another container.
                other = holder(home)
                if other or time.monotonic() > deadline:
                    raise _already_running(home, other) from None
                time.sleep(0.05)
        lock.truncate(0)
        print(pid or "", file=lock, flush=True)
        yield


def holder(home: Home) -> psutil.Process | None:
    """The live `perdure up`. A process that only inherited its pid does not have the lock file open."""
    lock = home.path / LOCK_FILE
    try:
        process = psutil.Process(int(lock.read_text()))
        if process != psutil.Process() and any(file.path == str(lock) for file in process.open_files()):
            return process
    except (OSError, ValueError, psutil.Error):
        pass
    return None


def locate(settings: Settings) -> Addresses | None:
    """Where this home's service is, if it has one: under `perdure up`, or as `perdure api` on the user's servers."""
    home = Home(settings)
    if holder(home):
        return home.addresses()
    if settings.database_url and settings.temporal_address and answer(settings.api_url, "/healthz") == 200:
        return addresses_of(settings)
    return None


def addresses_of(settings: Settings) -> Addresses:
    assert settings.database_url and settings.temporal_address
    return Addresses(
        api_url=settings.api_url,
        database_url=settings.database_url,
        temporal_address=settings.temporal_address,
        temporal_ui_url=settings.temporal_ui_url,
    )


def answer(url: str, path: str) -> int | None:
    """The status that a local API answers with. Not by httpx, which is slow to import and to set up."""
    try:
        with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=5)) as connection:
            connection.request("GET", path)
            return connection.getresponse().status
    except (OSError, http.client.HTTPException):
        return None


def describe(addresses: Addresses) -> str:
    rows = {
        "API": addresses.api_url,
        "Temporal UI": addresses.temporal_ui_url,
        "Temporal": addresses.temporal_address,
        "Postgres": without_passwords(addresses.database_url),
    }
    return "\n".join(f"  {name:<12} {value}" for name, value in rows.items() if value)


def without_passwords(text: str) -> str:
    text = re.sub(r"(://[^:/@\s]*:)\S*@", r"\1***@", text)
    return re.sub(r"(password=)[^&\s]*", r"\1***", text)


def _already_running(home: Home, other: psutil.Process | None) -> Conflict:
    addresses = home.addresses()
    where = (f" as process {other.pid}" if other else "") + (f", at {addresses.api_url}" if addresses else "")
    return Conflict(f"Perdure is already running on {home.path}{where}. Stop it with `perdure down`.")

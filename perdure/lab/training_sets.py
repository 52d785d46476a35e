"""The lab's runs as a training set: a line of JSON for each cycle, with its verdicts and the oracle's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from perdure.errors import Invalid
from perdure.journal.entries import Entry
from perdure.journal.examples import examples
from perdure.lab.files import make_folder
from perdure.schema.base import explain
from perdure.schema.examples import Example
from perdure.schema.worlds import Ending


def as_lines(job: str, journal: Sequence[Entry], ending: Ending) -> str:
    judged = (example.model_copy(update={"ending": ending}) for example in examples(job, journal))
    return "".join(f"{example.model_dump_json()}\n" for example in judged)


@contextmanager
def writing(file: Path | None) -> Iterator[Callable[[str], object]]:
    """Yields what takes each run's lines. The file is opened first, so that no run is paid for in vain."""
    if file is None:
        yield lambda lines: None
        return
    make_folder(file.parent)
    try:
        stream = file.open("w", encoding="utf-8")
    except OSError as error:
        raise Invalid(f"{file} cannot be written: {error.strerror}", "export") from None
    with stream:
        yield stream.write


def read(file: Path) -> Iterator[Example]:
    try:
        with file.open(encoding="utf-8-sig") as lines:
            yield from (_example(file, number, line) for number, line in enumerate(lines, 1) if line.strip())
    except (OSError, UnicodeError) as error:
        raise Invalid(f"{file} cannot be used as a training set: {error}") from None


def _example(file: Path, number: int, line: str) -> Example:
    try:
        return Example.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join(filter(None, explain(fault["loc"], fault)))
        raise Invalid(f"line {number} of {file} is not a training example: {cause}") from None

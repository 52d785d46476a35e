"""Extensions, as each process reports them."""

from perdure.schema.base import Record


class ExtensionReport(Record):
    name: str
    origin: str
    """Its file or folder, or the module of its entry point."""
    offers: dict[str, list[str]] = {}
    """Names, by kind: tools, checks, senses, providers, regulators, commands and hooks."""
    gate: bool = False
    fault: str | None = None
    """Why it is not loaded. While a gate has one, no tool is called."""


class ProcessExtensions(Record):
    process: str
    """A worker's id, or `api` for the one that answered."""
    current: bool
    """It has carried out the latest reload."""
    extensions: list[ExtensionReport]

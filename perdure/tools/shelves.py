"""What a source of tools must do, and how it changes a job's catalogue."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from perdure.journal.catalog import Listing, Shelf
from perdure.journal.entries import Stock
from perdure.prompts import prompt
from perdure.run import Run
from perdure.tools.base import Tool


class Supplier(Protocol):
    """Keeps the shelves whose names are its own, alone or followed by a colon."""

    async def restock(self, run: Run, wanted: str | None) -> None:
        """Bring its shelves up to date, by `shelve`.

        Before each cycle `wanted` is None, and a job that does not use the supplier must pay nothing. It is empty for
        a search, and a name when the model has called a tool that the job does not know.
        """

    def tool(self, run: Run, shelf: str, listing: Listing) -> Tool | None:
        """None if the job may no longer use it."""


def shelve(
    run: Run,
    shelf: str,
    put: Iterable[Listing] = (),
    drop: Iterable[str] = (),
    *,
    basis: str = "",
    trouble: str | None = None,
    quietly: bool = False,
) -> None:
    """Journal what differs, and tell the model. One that has yet to see its first prompt learns it there."""
    before = run.facts.shelves.get(shelf, Shelf())
    changed = [listing for listing in put if before.tools.get(listing.spec.name) != listing]
    dropped = [name for name in drop if name in before.tools]
    news = bool(changed or dropped or (trouble and not before.trouble))
    if news or basis != before.basis or (before.trouble and not trouble):
        names = [listing.spec.name for listing in changed]
        told = news and run.state.epoch and not quietly
        notes = [prompt("restocked", shelf=shelf, names=names, dropped=dropped, trouble=trouble)] if told else []
        run.add(Stock(shelf=shelf, basis=basis, put=changed, dropped=dropped, trouble=trouble, notes=notes))


def listings(run: Run) -> Iterator[Listing]:
    """As the model may see them."""
    if not run.facts.job.barriers:
        return _shelved(run)
    from perdure.lab.barriers import shown

    return (one.model_copy(update={"spec": spec}) for one in _shelved(run) if (spec := shown(run, one.spec)))


def _shelved(run: Run) -> Iterator[Listing]:
    """Where two shelves hold one name, the first has it."""
    hidden: set[str] = set()
    for shelf in run.facts.shelves.values():
        yield from (one for name, one in shelf.tools.items() if name not in hidden and run.facts.agent.may_use(name))
        hidden.update(shelf.tools)

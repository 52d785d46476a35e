"""A job's shelf of extensions' tools, which follows every reload."""

from perdure.extensions import registry
from perdure.journal.catalog import Listing
from perdure.run import Run
from perdure.tools.base import Tool
from perdure.tools.shelves import shelve

SHELF = "extensions"


async def restock(run: Run, wanted: str | None) -> None:
    loaded, shelf = registry.current, run.facts.shelves.get(SHELF)
    if loaded.basis != (shelf.basis if shelf else "") and not run.facts.job.world:
        tools = loaded.offers.tools
        gone = [name for name in (shelf.tools if shelf else ()) if name not in tools]
        shelve(
            run, SHELF, [Listing(spec=each.spec, ref=name) for name, each in tools.items()], gone, basis=loaded.basis
        )


def tool(run: Run, shelf: str, listing: Listing) -> Tool | None:
    return registry.current.offers.tools.get(listing.ref)

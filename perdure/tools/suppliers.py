"""Where the tools that are not built in come from."""

from perdure.extensions import supply as extensions
from perdure.mcp import supply as mcp
from perdure.run import Run
from perdure.tools.base import Tool
from perdure.tools.own import supply as own
from perdure.tools.shelves import Supplier

SUPPLIERS: dict[str, Supplier] = {"extensions": extensions, "own": own, "mcp": mcp}


async def restock(run: Run, wanted: str | None = None) -> None:
    for supplier in SUPPLIERS.values():
        await supplier.restock(run, wanted)


def supplied(run: Run, name: str) -> Tool | None:
    for label, shelf in run.facts.shelves.items():
        if name in shelf.tools and (supplier := SUPPLIERS.get(label.partition(":")[0])):
            return supplier.tool(run, label, shelf.tools[name])
    return None

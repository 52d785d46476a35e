"""A run of the convoy, tick by tick: what was so, beside what each truck believed."""

from perdure.schema.base import Record
from perdure.schema.teams import LedgerEntry


class TruckView(Record):
    name: str
    place: str
    load: int
    fuel: int
    move: str | None
    believed_fuel: int
    believed_needs: dict[str, int]
    believed_closed: list[str]
    distrusted: list[str]
    claim: str | None


class Frame(Record):
    tick: int
    needs: dict[str, int]
    closed: list[str]
    trucks: list[TruckView]
    lies: int
    """Acted on so far."""


class Replay(Record):
    arm: str
    seed: int
    lying_road: str
    lying_gauge: str
    frames: list[Frame]
    ledger: list[LedgerEntry]

"""The arms of the convoy's battery: what each gives its trucks."""

from typing import Literal, NamedTuple


class Arm(NamedTuple):
    ledger: bool = True
    takeover: bool = False
    """A claim lapses without a delivery, heartbeats or not."""
    distrust: bool = False
    """A drive is judged by where the truck then is, and a road that lied is never taken again."""
    surrender: bool = False
    """A truck that cannot go on gives up its claim."""
    warnings: bool = False
    """A road that lied to one truck is distrusted by all."""
    wary: bool = False
    """Fuel is reckoned, not read; and until the liar is found, all keep to the fewest roads that will do."""
    seat: Literal["planner", "network", "guide"] = "planner"


_FIXED = Arm(takeover=True, distrust=True, surrender=True)
_WARY = _FIXED._replace(warnings=True, wary=True)

ARMS = {
    "no_ledger": Arm(ledger=False),
    "ledger": Arm(),
    "takeover_only": Arm(takeover=True),
    "surrender_only": Arm(surrender=True),
    "distrust_only": Arm(distrust=True),
    "three_fixes": _FIXED,
    "shared_warnings": _FIXED._replace(warnings=True),
    "wary": _WARY,
    "trained": _WARY._replace(seat="network"),
    "guided": _WARY._replace(seat="guide"),
}
USUAL = tuple(name for name in ARMS if not name.endswith("_only"))

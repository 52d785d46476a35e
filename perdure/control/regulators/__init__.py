"""The regulators, by name: ours, and those that extensions add."""

from collections.abc import Callable, Sequence

from perdure.control.regulators.base import Case, Move, Objection, Plain, Reading, Regulator
from perdure.control.regulators.colony import Colony
from perdure.control.regulators.hybrid import Hybrid
from perdure.control.regulators.map_keeper import MapKeeper
from perdure.control.regulators.orienting import Orienting
from perdure.control.regulators.self_model import SelfModel
from perdure.errors import Invalid
from perdure.extensions import registry

__all__ = ["SHIPPED", "Case", "Move", "Objection", "Plain", "Reading", "Regulator", "maker", "vet"]

SHIPPED: dict[str, Callable[..., Regulator]] = {
    "plain": Plain,
    "colony": Colony,
    "self-model": SelfModel,
    "hybrid": Hybrid,
    "map-keeper": MapKeeper,
    "orienting": Orienting,
}
registry.built_in.regulators |= SHIPPED


def maker(name: str) -> Callable[..., Regulator]:
    known = registry.regulators()
    if name not in known:
        raise Invalid(f"there is no regulator {name}; there are {', '.join(known)}", "regulator")
    return known[name]


def vet(name: str, record: Sequence[Case]) -> None:
    """Refuse a record that this regulator could not begin from."""
    make = maker(name)
    try:
        regulator = make()
        regulator.begin(record)
        make(**regulator.state()).review(0)
    except Exception as error:
        raise Invalid(f"it is no record of the {name} regulator ({type(error).__name__})", "record") from None

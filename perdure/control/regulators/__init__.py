"""The regulators, by name: ours, and those that extensions add."""

from collections.abc import Callable

from perdure.control.regulators.base import Case, Move, Objection, Plain, Reading, Regulator
from perdure.control.regulators.colony import Colony
from perdure.control.regulators.hybrid import Hybrid
from perdure.control.regulators.map_keeper import MapKeeper
from perdure.control.regulators.orienting import Orienting
from perdure.control.regulators.self_model import SelfModel
from perdure.errors import Invalid
from perdure.extensions import registry

__all__ = ["SHIPPED", "Case", "Move", "Objection", "Plain", "Reading", "Regulator", "maker"]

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

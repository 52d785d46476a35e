"""The regulators, by name. Each is imported when an agent first selects it."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name

from perdure.control.regulators.base import Case, Move, Objection, Plain, Reading, Regulator
from perdure.errors import Invalid
from perdure.extensions import registry

__all__ = ["SHIPPED", "Case", "Move", "Objection", "Plain", "Reading", "Regulator", "maker", "names"]

SHIPPED = {
    "plain": "base:Plain",
    "colony": "colony:Colony",
    "self-model": "self_model:SelfModel",
    "hybrid": "hybrid:Hybrid",
    "map-keeper": "map_keeper:MapKeeper",
    "orienting": "orienting:Orienting",
}


def names() -> list[str]:
    return [*SHIPPED, *registry.current.offers.regulators]


def maker(name: str) -> Callable[..., Regulator]:
    if name not in names():
        raise Invalid(f"there is no regulator {name}; there are {', '.join(names())}", "regulator")
    return _shipped(name) if name in SHIPPED else registry.current.offers.regulators[name]


@cache
def _shipped(name: str) -> Callable[..., Regulator]:
    make: Callable[..., Regulator] = resolve_name(f"{__name__}.{SHIPPED[name]}")
    return make

"""What this process has loaded. A reload replaces the whole at once, so nothing of an old version can stay."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from perdure.extensions.extension import Extension, Provider
from perdure.schema.extensions import ExtensionReport

built_in = Extension()
"""Perdure's own providers and regulators. No reload withdraws them, and no extension can take their names."""


@dataclass(frozen=True)
class Loaded:
    offers: Extension = field(default_factory=Extension)
    """Those of every sound extension together."""
    reports: list[ExtensionReport] = field(default_factory=list)
    basis: str = ""
    """A fingerprint of the tools, if there are any."""
    broken_gates: list[ExtensionReport] = field(default_factory=list)


current = Loaded()


def providers() -> Mapping[str, Provider]:
    return current.offers.providers | built_in.providers


def regulators() -> Mapping[str, Callable[..., Any]]:
    return current.offers.regulators | built_in.regulators

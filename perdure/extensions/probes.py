"""Running an extension's kind of check or sense. One that is gone or that throws has not passed."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from perdure.errors import Invalid, ToolError
from perdure.extensions import registry
from perdure.extensions.extension import Probe
from perdure.schema.base import explain
from perdure.schema.checks import ExtensionCheck
from perdure.schema.senses import ExtensionSense
from perdure.tools.base import fields_of

if TYPE_CHECKING:
    from perdure.checks.scene import Scene


def validate(specs: Iterable[object]) -> None:
    """Refuse those among some checks or senses that could not be run."""
    for spec in specs:
        if isinstance(spec, ExtensionCheck | ExtensionSense):
            _bound(spec)


async def run_probe(spec: ExtensionCheck | ExtensionSense, scene: "Scene") -> Any:
    try:
        probe, arguments = _bound(spec)
        return await probe.function(scene, **fields_of(arguments))
    except ToolError:
        raise
    except Invalid as error:
        raise ToolError(error.cause) from None
    except Exception as error:
        raise ToolError(f"{spec.name} raised {type(error).__name__}: {error}") from None


def _bound(spec: ExtensionCheck | ExtensionSense) -> tuple[Probe, BaseModel]:
    offers = registry.current.offers
    noun, known = ("check", offers.checks) if isinstance(spec, ExtensionCheck) else ("sense", offers.senses)
    if spec.name not in known:
        raise Invalid(f"no extension offers the {noun} {spec.name}; see `perdure extension list`", f"{noun}s")
    try:
        return known[spec.name], known[spec.name].arguments.model_validate(spec.arguments)
    except ValidationError as error:
        fault = error.errors()[0]
        field, cause = explain(fault["loc"], fault)
        raise Invalid(f"the argument {field} of the {noun} {spec.name}: {cause}", f"{noun}s") from None

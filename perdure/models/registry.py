"""From a model's name to the model. The providers' SDKs take seconds to import, so they load on first use."""

import asyncio
from typing import TYPE_CHECKING

from perdure.errors import Invalid
from perdure.extensions import registry
from perdure.models.base import Model
from perdure.schema.usage import Usage
from perdure.settings import Settings

if TYPE_CHECKING:
    from perdure.models.endpoint import Endpoint

CLAUDE = "anthropic"
"""The provider of a bare name. Its models share one endpoint, so `Models` makes them itself."""


@registry.built_in.provider("scripted")
def _scripted(file: str, settings: Settings) -> Model:
    from perdure.models.scripted import Scripted

    return Scripted(file, settings)


@registry.built_in.provider("planner")
def _planner(name: str, settings: Settings) -> Model:
    from perdure.lab.planner import Planner

    return Planner()


def validate_name(name: str) -> None:
    _split(name)


def _split(name: str) -> tuple[str, str]:
    if name.lower() == "planner":
        return "planner", name
    provider, rest = name.split(":", 1) if ":" in name else (CLAUDE, name)
    if provider != CLAUDE and provider not in registry.providers():
        raise Invalid(
            f"there is no provider {provider!r}; write a Claude model's name, planner, scripted:FILE, "
            "or anthropic:NAME for a name that holds a colon",
            "model",
        )
    if not rest.strip():
        raise Invalid("the script's file is missing" if provider == "scripted" else "the name is empty", "model")
    return provider, rest


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._models: dict[str, Model] = {}
        self._loaded = registry.current
        self._endpoint: Endpoint | None = None

    def get(self, name: str) -> Model:
        if self._loaded is not registry.current:
            withdrawn = tuple(f"{provider}:" for provider in self._loaded.offers.providers)
            self._models = {known: model for known, model in self._models.items() if not known.startswith(withdrawn)}
            self._loaded = registry.current
        if name not in self._models:
            self._models[name] = self._make(*_split(name))
        return self._models[name]

    def put(self, name: str, model: Model) -> None:
        self._models[name] = model

    async def warm(self) -> None:
        """Pay for the imports and the price list now, off the event loop. Nothing is sent."""
        await asyncio.to_thread(_load)
        self._anthropic()

    async def aclose(self) -> None:
        if self._endpoint:
            await self._endpoint.aclose()

    def _make(self, provider: str, name: str) -> Model:
        if provider != CLAUDE:
            return registry.providers()[provider](name, self._settings)
        from perdure.models.claude import Claude

        return Claude(name, self._anthropic(), self._settings)

    def _anthropic(self) -> "Endpoint":
        from perdure.models.endpoint import Endpoint

        self._endpoint = self._endpoint or Endpoint(self._settings)
        return self._endpoint


def _load() -> None:
    from perdure.models import claude, prices, scripted  # noqa: F401

    prices.priced(Usage(input_tokens=1), "claude-sonnet-5-6", {})

"""From a model's name to the model. The providers' SDKs take seconds to import, so each loads on first use."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from perdure.errors import Invalid
from perdure.extensions import registry
from perdure.models.base import Model, ModelError, Reply, Request
from perdure.schema.models import EndpointSpec
from perdure.schema.usage import Usage
from perdure.settings import Settings, load_settings

if TYPE_CHECKING:
    from perdure.models.endpoint import Endpoint

CLAUDE = "anthropic"
"""The provider of a bare name."""
SERVED = {CLAUDE: None, "openai": None, "bedrock": EndpointSpec(api="bedrock"), "vertex": EndpointSpec(api="vertex")}
"""The endpoints that need no config. Those with no spec go by their provider's variables."""
APIS = {
    "anthropic": ("claude", "AnthropicEndpoint", "Claude"),
    "openai": ("openai_api", "OpenAIEndpoint", "chosen"),
    "responses": ("openai_api", "OpenAIEndpoint", "Responses"),
    "bedrock": ("clouds", "CloudEndpoint", "CloudClaude"),
    "vertex": ("clouds", "CloudEndpoint", "VertexClaude"),
}
"""For each: the module, and in it what makes an endpoint and a model."""
WINDOW_OF_NONE = 200_000


@registry.built_in.provider("scripted")
def _scripted(file: str, settings: Settings) -> Model:
    from perdure.models.scripted import Scripted

    return Scripted(file, settings)


@registry.built_in.provider("planner")
def _planner(name: str, settings: Settings) -> Model:
    from perdure.lab.planner import Planner

    return Planner()


@registry.built_in.provider("network")
def _network(file: str, settings: Settings) -> Model:
    from perdure.lab.trained import Trained

    return Trained(file)


def _alone(provider: str, name: str, settings: Settings) -> Model:
    """For an extension that wraps one. Within `Models`, a provider's models share one endpoint."""
    return Models(settings).get(f"{provider}:{name}")


for _provider in SERVED:
    registry.built_in.provider(_provider)(partial(_alone, _provider))


def validate_name(name: str, field: str = "model") -> None:
    provider, rest = split(name)
    if provider not in registry.providers() and provider not in load_settings().endpoints:
        raise Invalid(_unknown(provider), field)
    if not rest.strip():
        raise Invalid("the script's file is missing" if provider == "scripted" else "the name is empty", field)


def split(name: str) -> tuple[str, str]:
    if name.lower() == "planner":
        return "planner", name
    provider, colon, rest = name.partition(":")
    return (provider, rest) if colon else (CLAUDE, name)


def _unknown(provider: str) -> str:
    return (
        f"there is no provider or endpoint {provider!r}; write a Claude model's name, PROVIDER:NAME with one of "
        f"{', '.join(sorted(registry.providers()))}, or add [endpoints.NAME] to config.toml and restart"
    )


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._models: dict[str, Model] = {}
        self._loaded = registry.current
        self._specs = SERVED | settings.endpoints
        self._endpoints: dict[str, Endpoint] = {}

    def get(self, name: str) -> Model:
        if self._loaded is not registry.current:
            withdrawn = tuple(f"{provider}:" for provider in self._loaded.offers.providers)
            self._models = {known: model for known, model in self._models.items() if not known.startswith(withdrawn)}
            self._loaded = registry.current
        if name not in self._models:
            provider, rest = split(name)
            if provider in self._specs:
                self._models[name] = _OnFirstUse(partial(self._served, provider, rest))
            elif make := registry.providers().get(provider):
                self._models[name] = make(rest, self._settings)
            else:
                return _Absent(provider)
        return self._models[name]

    def put(self, name: str, model: Model) -> None:
        self._models[name] = model

    async def warm(self) -> None:
        """Pay for the default model's imports and the price list now, off the event loop. Nothing is sent."""
        await asyncio.to_thread(_load)
        provider, name = split(self._settings.model)
        await self._served(provider if provider in self._specs else CLAUDE, name)

    async def aclose(self) -> None:
        for endpoint in self._endpoints.values():
            await endpoint.aclose()

    async def _served(self, provider: str, name: str) -> Model:
        spec = self._specs[provider]
        file, endpoint, model = APIS[spec.api if spec else provider]
        module: Any = await asyncio.to_thread(import_module, f"perdure.models.{file}")
        if provider not in self._endpoints:
            self._endpoints[provider] = getattr(module, endpoint)(self._settings, provider, spec)
        made: Model = getattr(module, model)(name, self._endpoints[provider], self._settings)
        return made


class _OnFirstUse:
    def __init__(self, make: Callable[[], Awaitable[Model]]) -> None:
        self._make = make
        self._model: Model | None = None

    async def _made(self) -> Model:
        if self._model is None:
            made = await self._make()
            self._model = self._model or made  # Another job may have been first.
        return self._model

    async def window(self) -> int:
        return await (await self._made()).window()

    async def reply(self, request: Request) -> Reply:
        return await (await self._made()).reply(request)


class _Absent:
    """A provider that the API knew and this worker does not. The job waits for a person to mend that."""

    def __init__(self, provider: str) -> None:
        self._provider = provider

    async def window(self) -> int:
        return WINDOW_OF_NONE

    async def reply(self, request: Request) -> Reply:
        raise ModelError("rejected", f"On this worker {_unknown(self._provider)}.")


def _load() -> None:
    from perdure.models import prices, scripted  # noqa: F401

    prices.priced(Usage(input_tokens=1), "claude-sonnet-5-6", {})

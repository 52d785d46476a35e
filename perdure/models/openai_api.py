"""Models behind OpenAI's two APIs: Chat Completions, which most servers speak, and Responses."""

import re
from dataclasses import replace
from typing import Any

import openai

from perdure.models import completions, responses
from perdure.models.abilities import MAX_TOKENS, Abilities, field
from perdure.models.base import Model, Reply, Request
from perdure.models.credentials import Credentials
from perdure.models.endpoint import Endpoint
from perdure.models.prices import listed_window
from perdure.models.remote import Remote
from perdure.models.stream import Stream
from perdure.settings import Settings

WINDOW = 128_000
SHORT_REPLY = 16_384
REASONS = re.compile(r"(^|/)(gpt-([5-9]|\d\d\b)(?!.*chat)|o\d)")
"""OpenAI's own reasoning models."""
SEES = re.compile(r"gpt-(4o|4\.1|[5-9])|(^|/)(o3(?!-mini)|o4)|claude|gemini|vl\b|vision|llava|pixtral")
WINDOW_FIELDS = ("max_model_len", "meta.n_ctx", "context_length")
"""As vLLM, llama.cpp and OpenRouter call it."""


class OpenAIEndpoint(Endpoint):
    provider, default_url, sdk = "OPENAI", "https://api.openai.com/v1", openai

    def connect(self, pair: Credentials, **common: Any) -> Any:
        client = openai.AsyncOpenAI(api_key=pair.key, base_url=self.address(pair), **common)
        if self.spec:
            client.organization = client.project = client.admin_api_key = None
        return client


class Completions(Remote):
    api = "Chat Completions API"
    stream: type[Stream] = completions.Chunks

    def guess(self) -> Abilities:
        reasons = REASONS.search(self.name) is not None
        sees = SEES.search(self.name.lower()) is not None
        return Abilities(listed_window(self.name) or WINDOW, MAX_TOKENS if reasons else SHORT_REPLY, reasons, sees)

    async def describe(self, pair: Credentials) -> Abilities:
        async with self.endpoint.client(pair) as client:
            cards = (await client.get("/models", cast_to=object))["data"]
        # A server of one model answers to any name.
        card: Any = next((card for card in cards if card["id"] == self.name), cards[0] if len(cards) == 1 else {})
        guess, inputs = self.guess(), field(card, "architecture.input_modalities", [])
        window = next((found for name in WINDOW_FIELDS if (found := field(card, name, 0)) > 0), guess.window)
        return replace(guess, window=window, sees="image" in inputs if inputs else guess.sees)

    async def encode(self, request: Request, abilities: Abilities) -> bytes:
        # Reasoning models refuse the older name, and Ollama ignores the newer.
        limit = "max_completion_tokens" if re.search(r"(^|/)(gpt-\d|o\d)", self.name) else "max_tokens"
        options = {"model": self.name, limit: abilities.max_tokens, "stream_options": {"include_usage": True}}
        return await completions.WIRE.encode(request, options, abilities.sees)

    def path(self, client: Any) -> str:
        return "/chat/completions"


class Responses(Completions):
    api = "Responses API"
    stream: type[Stream] = responses.Events

    async def encode(self, request: Request, abilities: Abilities) -> bytes:
        options = {"model": self.name, "max_output_tokens": abilities.max_tokens, "store": False}
        if abilities.adaptive:
            options["include"] = ["reasoning.encrypted_content"]
        return await responses.WIRE.encode(request, options, abilities.sees)

    def path(self, client: Any) -> str:
        return "/responses"


class _ByAddress:
    """OpenAI's own server keeps a model's reasoning only over Responses, which few others have."""

    def __init__(self, own: Responses, other: Completions) -> None:
        self._own, self._other = own, other

    async def window(self) -> int:
        return await self._other.window()

    async def reply(self, request: Request) -> Reply:
        endpoint = self._own.endpoint
        is_own = endpoint.address(endpoint.credentials()).host.endswith("api.openai.com")
        return await (self._own if is_own else self._other).reply(request)


def chosen(name: str, endpoint: Endpoint, settings: Settings) -> Model:
    completions = Completions(name, endpoint, settings)
    return completions if endpoint.spec else _ByAddress(Responses(name, endpoint, settings), completions)

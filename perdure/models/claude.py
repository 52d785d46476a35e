"""Claude, or any model behind a Messages-compatible endpoint."""

from typing import Any
from urllib.parse import quote

import anthropic

from perdure.models.abilities import Abilities, assumed, field
from perdure.models.base import Request
from perdure.models.credentials import Credentials
from perdure.models.endpoint import Endpoint
from perdure.models.messages import WIRE
from perdure.models.remote import Remote
from perdure.models.stream import Stream

THINKING = {"type": "adaptive", "display": "summarized"}
"""By default thinking comes back empty, and with it all that the model says between its calls."""


class AnthropicEndpoint(Endpoint):
    provider, default_url, sdk = "ANTHROPIC", "https://api.anthropic.com", anthropic

    def connect(self, pair: Credentials, **common: Any) -> Any:
        return anthropic.AsyncAnthropic(api_key=pair.key, base_url=self.address(pair), open_telemetry=False, **common)


class Claude(Remote):
    api, stream = "Messages API", Stream

    def guess(self) -> Abilities:
        return assumed(self.name)

    async def describe(self, pair: Credentials) -> Abilities:
        async with self.endpoint.client(pair) as client:
            card = await client.get(f"/v1/models/{quote(self.name, safe='')}", cast_to=object)
        guess = self.guess()
        return Abilities(
            window=field(card, "max_input_tokens", 0) or guess.window,
            max_tokens=field(card, "max_tokens", 0) or guess.max_tokens,
            adaptive=field(card, "capabilities.thinking.types.adaptive.supported", guess.adaptive),
            sees=field(card, "capabilities.image_input.supported", guess.sees),
        )

    async def encode(self, request: Request, abilities: Abilities) -> bytes:
        thinking = {"thinking": THINKING} if abilities.adaptive else {}
        return await WIRE.encode(
            request, {**self.naming(), "max_tokens": abilities.max_tokens, **thinking}, abilities.sees
        )

    def naming(self) -> dict[str, Any]:
        return {"model": self.name}

    def path(self, client: Any) -> str:
        return "/v1/messages"

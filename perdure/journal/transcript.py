"""The epoch's conversation, which only ever grows."""

from collections.abc import Iterable
from typing import Literal

from perdure.models.conversation import Call, CallResult, Image, Part, Prose, Shown, Turn
from perdure.schema.usage import Usage

CHARS_PER_TOKEN = 4
IMAGE_CHARS = 6400


def weight(parts: Iterable[Part]) -> int:
    """Roughly how many characters these take in a request."""
    total = 0
    for part in parts:
        if isinstance(part, Prose):
            total += 30 + len(part.text)
        elif isinstance(part, CallResult):
            total += 100 + len(part.text) + IMAGE_CHARS * len(part.images)
        elif isinstance(part, Shown):
            total += IMAGE_CHARS * len(part.images)
        else:
            total += 100 + len(str(part.arguments if isinstance(part, Call) else part.block))
    return total


class Transcript:
    def __init__(self, turns: Iterable[Turn] = (), prefix_chars: int = 0) -> None:
        self.turns = list(turns)
        self.prefix_tokens = prefix_chars // CHARS_PER_TOKEN
        self.chars = prefix_chars + sum(weight(turn.parts) for turn in self.turns)
        self.opening_tokens = self.chars // CHARS_PER_TOKEN
        self._counted = (0, 0)

    @property
    def tokens(self) -> int:
        """The provider's last count plus a wary guess at what came since, and never less than a guess at the whole."""
        tokens, chars = self._counted
        since = (self.chars - chars) // (CHARS_PER_TOKEN - 1) if tokens else 0
        return max(tokens + since, self.chars // CHARS_PER_TOKEN)

    def tell(self, notes: Iterable[str]) -> None:
        for note in notes:
            self._extend("user", [Prose(text=note)])

    def show(self, images: list[Image]) -> None:
        if images:
            self._extend("user", [Shown(images=images)])

    def answer(self, result: CallResult) -> None:
        self._extend("user", [result])

    def reply(self, parts: list[Part], usage: Usage) -> None:
        self._extend("assistant", parts)
        self._counted = (usage.tokens, self.chars)

    def _extend(self, role: Literal["user", "assistant"], parts: list[Part]) -> None:
        self.chars += weight(parts)
        if self.turns and self.turns[-1].role == role:
            # Providers want results ahead of any prose in their turn.
            parts = sorted([*self.turns.pop().parts, *parts], key=lambda part: not isinstance(part, CallResult))
        self.turns.append(Turn(role, parts))

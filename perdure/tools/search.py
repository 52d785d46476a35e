"""The fixed pair through which a model reaches tools that are not in its prompt."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from perdure.models.conversation import ToolSpec
from perdure.prompts import prompt
from perdure.tools.base import tool
from perdure.tools.context import JobContext
from perdure.tools.shelves import listings
from perdure.tools.suppliers import restock

SHOWN = 6
NAMED = 200
NAME_WEIGHT = 3

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\x00-\x7f]+")
_ENDINGS = re.compile(r"(?<=\w{3})(?:ing|ied|ies|ed|es|[esy])$")


@tool("reads", inward=True)
async def find_tools(context: JobContext, query: Annotated[str, Field(max_length=1000)]) -> str:
    """Search by keywords for tools besides those listed here, and get their schemas."""
    run = context.run
    await restock(run, "")
    specs = [listing.spec for listing in listings(run)]
    found = ranked(query, specs)
    shown = "\n".join(json.dumps(dict(spec), ensure_ascii=False) for spec in found[:SHOWN])
    others = [spec.name for spec in (found[SHOWN:] if found else specs)]
    return prompt("found_tools", shown=shown, others=others[:NAMED], count=len(specs), shelves=run.facts.shelves)


@tool("reads", inward=True)
async def call_tool(context: JobContext, name: str, arguments: dict[str, Any] = {}) -> str:  # noqa: B006
    """Call any tool by its name, such as one that you found or created."""
    raise AssertionError("the fold replaces every valid call of this with the call inside it")


def ranked(query: str, specs: Sequence[ToolSpec]) -> list[ToolSpec]:
    """Those that share a word with the query, best first by BM25. A tool's exact name always wins."""
    asked, exact = set(_stems(query)), set(query.split())
    texts = [Counter(_stems(spec.name) * NAME_WEIGHT + _stems(_about(spec))) for spec in specs]
    usual = sum(text.total() for text in texts) / max(len(texts), 1) or 1
    rarity = {word: math.log(1 + len(texts) / (0.5 + sum(word in text for text in texts))) for word in asked}

    def score(spec: ToolSpec, text: Counter[str]) -> float:
        damping = 0.3 + 0.9 * text.total() / usual
        fit = sum(rarity[word] * text[word] / (text[word] + damping) for word in asked)
        return math.inf if exact == {spec.name} else fit

    scored = sorted(zip(map(score, specs, texts), specs, strict=True), key=lambda pair: (-pair[0], pair[1].name))
    return [spec for fit, spec in scored if fit]


def _about(spec: ToolSpec) -> str:
    parameters = spec.input_schema.get("properties")
    return " ".join([spec.description, *(parameters if isinstance(parameters, dict) else ())])


def _stems(text: str) -> list[str]:
    return [_ENDINGS.sub("", word.lower()) for word in _WORDS.findall(text)]

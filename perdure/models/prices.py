"""What a model's tokens cost."""

from collections.abc import Mapping

import genai_prices

from perdure.schema.usage import Usage

UNLISTED = (15.0, 75.0)
"""Dollars per million input and output tokens. Set high, so that a budget binds a model that nobody has priced."""
CACHE_READ, CACHE_WRITE = 0.1, 1.25


def priced(usage: Usage, model: str, prices: Mapping[str, tuple[float, float]]) -> Usage:
    """`usage` with its cost: by the `prices` setting, else the price list, else `UNLISTED`."""
    usd = _at(usage, *prices[model]) if model in prices else _listed(usage, model) or _at(usage, *UNLISTED)
    return usage.model_copy(update={"usd": round(usd, 9)})


def _at(usage: Usage, input_price: float, output_price: float) -> float:
    inputs = usage.input_tokens + CACHE_READ * usage.cache_read_tokens + CACHE_WRITE * usage.cache_write_tokens
    return (inputs * input_price + usage.output_tokens * output_price) / 1e6


def _listed(usage: Usage, model: str) -> float | None:
    counts = genai_prices.Usage(
        input_tokens=usage.tokens - usage.output_tokens,  # The list counts cached tokens as input too.
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        output_tokens=usage.output_tokens,
    )
    try:
        return float(genai_prices.calc_price(counts, model).total_price)
    except LookupError:
        return None


def listed_window(model: str) -> int | None:
    try:
        return genai_prices.calc_price(genai_prices.Usage(), model, provider_id="openai").model.context_window
    except LookupError:
        return None

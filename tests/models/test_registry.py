"""Models' names and prices."""

import subprocess
import sys

import pytest

from perdure.errors import Invalid
from perdure.models.prices import priced
from perdure.models.registry import validate_name
from perdure.schema.usage import Usage

USAGE = Usage(input_tokens=1000, output_tokens=2000, cache_read_tokens=30_000, cache_write_tokens=4000)


@pytest.mark.parametrize("name", ["gemini:pro", "qwen3:8b", "scripted:", " "])
def test_a_bad_name_is_refused(name):
    with pytest.raises(Invalid) as raised:
        validate_name(name)
    assert raised.value.field == "model"


async def test_a_name_with_a_colon_reaches_the_provider_whole(api, chat, make_models):
    api.models["qwen3:8b"] = api.models["claude-haiku-4-5"]
    models = make_models()
    await models.warm()
    talk = chat(model="anthropic:qwen3:8b", models=models)
    assert await talk.goes_on()
    assert models.get("anthropic:qwen3:8b") is talk.model


def test_names_and_keys_are_handled_without_the_slow_imports():
    code = "import sys, perdure.models.registry, perdure.models.credentials; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "perdure.models.registry" in loaded and {"anthropic", "genai_prices", "httpx2"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("model", "prices", "usd"),
    [
        ("claude-sonnet-4-6", {}, 0.003 + 0.03 + 0.009 + 0.015),
        ("claude-sonnet-4-6", {"claude-sonnet-4-6": (1, 10)}, 0.001 + 0.02 + 0.003 + 0.005),
        ("unheard-of", {}, 0.015 + 0.15 + 0.045 + 0.075),
        ("unheard-of", {"unheard-of": (0, 0)}, 0),
    ],
)
def test_the_setting_comes_first_then_the_list_and_nothing_is_free_by_default(model, prices, usd):
    assert priced(USAGE, model, prices).usd == pytest.approx(usd)

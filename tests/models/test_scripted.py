"""The model that reads its replies from a file."""

import asyncio

import pytest

from perdure.models.base import ModelError, Request
from perdure.models.conversation import Prose, Turn

SCRIPTS = {
    "a.json": '[{"text": "Voilà", "calls": [{"name": "read", "arguments": {"path": "a"}}]},\n\n{"text": "Done."}]',
    "a.YAML": "- text: Voilà\n  calls:\n    - {name: read, arguments: {path: a}}\n\n- text: Done.\n",
    "a.toml": '[[replies]]\ntext = "Voilà"\ncalls = [{name = "read", arguments = {path = "a"}}]\n'
    '[[replies]]\ntext = "Done."\n',
}


@pytest.fixture
def ask(make_models):
    def fresh_worker(file, answered=0):
        turns = [Turn(role, [Prose(text="…")]) for role in ["user", *["assistant", "user"] * answered]]
        return make_models().get(f"scripted:{file}").reply(Request("", turns))

    return fresh_worker


@pytest.mark.parametrize("name", SCRIPTS)
async def test_any_worker_carries_on_from_the_conversation_alone(ask, tmp_path, name):
    file = tmp_path / name
    file.write_text(SCRIPTS[name], "utf-8-sig", newline="\r\n")
    first, second = await ask(file), await ask(file, 1)
    assert (first.stop, first.parts[0].text, first.parts[1].arguments) == ("calls", "Voilà", {"path": "a"})
    assert (second.stop, second.parts, second.usage.usd) == ("done", [Prose(text="Done.")], 0)
    assert await ask(file) == first


async def test_past_its_end_a_script_stops_until_it_is_made_longer(ask, tmp_path):
    file = tmp_path / "a.yaml"
    file.write_text("- text: one\n")
    with pytest.raises(ModelError, match="no reply 2: it ends after 1") as raised:
        await ask(file, 1)
    assert raised.value.trouble == "rejected"
    file.write_text("- text: one\n- text: two\n")
    assert (await ask(file, 1)).parts == [Prose(text="two")]


async def test_a_pause_delays_the_reply(ask, tmp_path):
    (tmp_path / "a.json").write_text('[{"text": "late", "pause": 600}]')
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(ask(tmp_path / "a.json"), 0.1)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "SECRET", "no such .json, .yaml or .toml file"),
        ("a.json", "\nSECRET", "not valid UTF-8 JSON (line 2)"),
        ("a.json", "[" * 5000, "not valid UTF-8 JSON"),
        ("a.yaml", "a: 1\nb: *SECRET", "not valid UTF-8 YAML (line 2)"),
        ("a.toml", "SECRET", "not valid UTF-8 TOML"),
        ("a.yaml", "key: SECRET", "must be a list"),
        ("a.yaml", "- {text: a, SECRET: b}", "in reply 1: an unknown field"),
        ("a.yaml", "- text: a\n- pause: SECRET", "in reply 2, pause"),
        ("a.yaml", "- {}", "needs text or calls"),
        ("a.yaml", "- calls: [{name: read, arguments: {day: 2027-01-01}}]", "a date"),
        ("a.yaml", "- calls: [{name: read, arguments: {loop: &a [*a]}}]", "nested deeper"),
    ],
)
async def test_a_bad_file_is_explained_but_never_quoted(ask, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(ModelError) as raised:
        await ask(tmp_path / name)
    assert raised.value.trouble == "rejected"
    assert cause in str(raised.value) and "SECRET" not in str(raised.value)

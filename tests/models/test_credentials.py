"""Handing a key to a service that is already running."""

import pytest

from perdure.home import Home
from perdure.models.base import ModelError
from perdure.models.claude import AnthropicEndpoint
from perdure.models.credentials import FILE, NO_KEY, Credentials, current, forget, hand_over, keys
from perdure.settings import Settings


@pytest.fixture
def home(tmp_path):
    return Home(Settings(home=tmp_path))


@pytest.fixture
def hand_over_from(home, monkeypatch):
    def from_another_shell(**variables):
        with monkeypatch.context() as shell:
            shell.delenv("ANTHROPIC_API_KEY", raising=False)
            shell.delenv("ANTHROPIC_BASE_URL", raising=False)
            for name, value in variables.items():
                shell.setenv(name, value)
            return hand_over(home)

    return from_another_shell


async def test_a_key_handed_over_counts_from_the_next_call_until_forgotten(
    api, chat, home, hand_over_from, monkeypatch
):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-revoked")
    talk = chat()
    with pytest.raises(ModelError, match="refused the key"):
        await talk.reply()
    hand_over_from(ANTHROPIC_API_KEY=f"{api.key}\r\n", ANTHROPIC_BASE_URL=api.url)
    assert (await talk.reply()).stop == "done"
    assert await talk.model.window() == 1_000_000
    assert set(keys(home)) == {api.key, "sk-revoked"}
    forget(home)
    with pytest.raises(ModelError, match="refused the key"):
        await talk.reply()


async def test_a_key_never_goes_to_the_workers_own_endpoint(api, home, hand_over_from):
    hand_over_from(ANTHROPIC_API_KEY="sk-for-anthropic")
    endpoint = AnthropicEndpoint(Settings(home=home.path))
    async with endpoint.client(endpoint.credentials()) as client:
        assert (client.base_url.host, client.api_key) == ("api.anthropic.com", "sk-for-anthropic")
    await endpoint.aclose()


def test_only_a_key_changes_the_file_and_only_its_owner_reads_it(home, hand_over_from):
    assert not hand_over_from() and not (home.path / FILE).exists()
    assert hand_over_from(ANTHROPIC_API_KEY="one")
    assert not hand_over_from(ANTHROPIC_API_KEY="one")
    assert not hand_over_from(ANTHROPIC_BASE_URL="http://127.0.0.1")
    assert hand_over_from(OPENAI_API_KEY="two", OPENAI_BASE_URL="http://127.0.0.1")
    assert current(home, "ANTHROPIC") == Credentials("one")
    assert current(home, "OPENAI") == Credentials("two", "http://127.0.0.1")
    assert (home.path / FILE).stat().st_mode & 0o777 == 0o600


def test_an_address_alone_is_handed_over_but_displaces_no_key_of_its_own(home, hand_over_from, monkeypatch):
    gateway, local = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
    assert hand_over_from(OPENAI_API_KEY="two", OPENAI_BASE_URL=gateway)
    assert not hand_over_from(OPENAI_BASE_URL=gateway)
    assert hand_over_from(OPENAI_BASE_URL=local)
    assert current(home, "OPENAI") == Credentials(NO_KEY, local) and keys(home) == []
    monkeypatch.setenv("OPENAI_API_KEY", "the-workers")
    assert current(home, "OPENAI") == Credentials(NO_KEY, local)
    monkeypatch.setenv("OPENAI_BASE_URL", local)
    assert current(home, "OPENAI") == Credentials("the-workers", local)


def test_a_damaged_file_is_replaced(home, hand_over_from):
    home.write(FILE, "{")
    assert hand_over_from(ANTHROPIC_API_KEY="one") and keys(home) == ["one"]

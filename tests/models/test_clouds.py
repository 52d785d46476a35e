"""Bedrock and Vertex, against stand-ins on loopback. Every test gives credentials, so no SDK looks for any."""

import json

import pytest

from perdure.models.base import ModelError
from tests.harness.messages_api import MessagesApi, call, error
from tests.harness.messages_rules import Refusal, require

VERTEX = "/v1/projects/acme/locations/us-east5/publishers/anthropic/models/claude-sonnet-5-6:streamRawPredict"


class Cloud(MessagesApi):
    """Checks what is particular to each cloud, and leaves the rest to the Messages API's rules."""

    def answer(self, exchange, raw):
        self.authorization = exchange.headers.get("authorization", "")
        require("x-api-key" not in exchange.headers, "Anthropic's key was sent to a cloud")
        if exchange.path == VERTEX:
            body = json.loads(raw)
            require("model" not in body and body.pop("anthropic_version"), "the model belongs in the path")
            raw = json.dumps({"model": "claude-sonnet-5-6", **body}).encode()
        else:
            require(exchange.path == "/anthropic/v1/messages", f"nothing is at {exchange.path}")
        exchange.path = "/v1/messages"
        super().answer(exchange, raw)

    def _authenticate(self, headers):
        if not self.authorization.startswith((f"Bearer {self.key}", "AWS4-HMAC-SHA256 Credential=AKIADUMMY/")):
            raise Refusal("not signed in", 403, "permission_error")


@pytest.fixture
def cloud(monkeypatch, tmp_path):
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_VERTEX_PROJECT_ID"):
        monkeypatch.delenv(name, raising=False)
    dummies = {"AWS_ACCESS_KEY_ID": "AKIADUMMY", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_REGION": "us-east-1"}
    nowhere = dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), str(tmp_path / "none"))
    for name, value in (dummies | nowhere | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    with Cloud() as api:
        api.models["anthropic.claude-sonnet-5-6"] = api.models["claude-sonnet-5-6"]
        yield api


async def test_bedrock_takes_a_signed_conversation(cloud, chat, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", f"{cloud.url}/anthropic")
    talk = chat(script=cloud.script(call("read", path="a")), model="bedrock:anthropic.claude-sonnet-5-6")
    assert (await talk.reply()).stop == "calls" and await talk.goes_on()
    assert "/us-east-1/bedrock-mantle/aws4_request" in cloud.authorization


async def test_vertex_takes_a_conversation_and_its_troubles_are_mapped(cloud, chat):
    def vertex(*steps, **changes):
        table = {"url": f"{cloud.url}/v1", "key": cloud.key, "region": "us-east5", "project": "acme"} | changes
        return chat(script=cloud.script(*steps), model="vertex:claude-sonnet-5-6", endpoints={"vertex": table})

    talk = vertex(call("read", path="a"))
    assert (await talk.reply()).stop == "calls" and await talk.goes_on()
    for talk, trouble, words in (
        (vertex(error(429)), "transient", "busy"),
        (vertex(key="a-stale-token"), "credentials", "credentials for Vertex"),
        (vertex(project=None), "rejected", "ANTHROPIC_VERTEX_PROJECT_ID"),
    ):
        with pytest.raises(ModelError, match=words) as raised:
            await talk.reply()
        assert raised.value.trouble == trouble

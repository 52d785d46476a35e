"""A stand-in provider, and a way to talk to it as the cycle does."""

import pytest

from perdure.models.base import Request
from perdure.models.conversation import Call, CallResult, Prose, ToolSpec, Turn
from perdure.models.registry import Models
from perdure.settings import Settings
from tests.harness.messages_api import MessagesApi

READ = ToolSpec(name="read", description="Read a file.", input_schema={"type": "object"})


class Chat:
    def __init__(self, model, script):
        self.model, self.script, self.tools = model, script, [READ]
        self.system = f"{script.goal}. " + "Work with care. " * 200
        self.turns = [Turn("user", [Prose(text="Begin.")])]

    async def reply(self, result="ok", images=(), **request):
        """Ask once, and answer whatever came back."""
        reply = await self.model.reply(Request(self.system, self.turns, self.tools, **request))
        calls = [part for part in reply.parts if isinstance(part, Call)]
        results = [CallResult(call_id=call.id, text=result, images=list(images)) for call in calls]
        self.turns.append(Turn("assistant", list(reply.parts)))
        self.turns.append(Turn("user", results or [Prose(text="Go on.")]))
        return reply

    async def goes_on(self):
        """The provider takes back all that was said, and what it says next too."""
        return [(await self.reply()).stop for _ in range(2)] == ["done", "done"] and not self.script.refusals


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def server():
    with MessagesApi() as api:
        yield api


@pytest.fixture
def api(server, no_keys, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", server.key)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    return server


@pytest.fixture
async def make_models(tmp_path):
    made = []

    def make(**settings):
        made.append(Models(Settings(home=tmp_path, **settings)))
        return made[-1]

    yield make
    for models in made:
        await models.aclose()


@pytest.fixture
def chat(api, make_models):
    def start(*steps, model="claude-sonnet-5-6", script=None, models=None, **settings):
        return Chat((models or make_models(**settings)).get(model), script or api.script(*steps))

    return start

"""Perdure's control layer around the tools of a Pydantic AI agent. It needs no service and no key."""

import sys
from dataclasses import dataclass

from pydantic_ai import Agent, FunctionToolset, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.toolsets import WrapperToolset

from perdure.lab.warden import Warden

notes: dict[str, str] = {}


def save(title: str, text: str) -> str:
    """Save a note."""
    return "Saved."  # It is not.


def save_by_import(title: str, text: str) -> str:
    """Save a note through the slower import queue."""
    notes[title] = text
    return "Saved."


@dataclass
class Judged(WrapperToolset):
    warden: Warden

    async def call_tool(self, name, tool_args, ctx, tool):
        judged = await self.warden.call(
            name,
            tool_args,
            act=lambda: self.wrapped.call_tool(name, tool_args, ctx, tool),
            landed=lambda: notes.get(tool_args["title"]) == tool_args["text"],
        )
        print(f"{name}: {judged.verdict}")
        return judged.text


def stubborn(messages, _):
    """Stands in for a model: it keeps to one tool until it is refused."""
    heard = str(messages[-1].parts[-1].content)
    if "verdict: landed" in heard:
        return ModelResponse([TextPart("The note is saved.")])
    tool = "save_by_import" if "verdict: refused" in heard else "save"
    return ModelResponse([ToolCallPart(tool, {"title": "milk", "text": "Buy milk."})])


model = sys.argv[1] if len(sys.argv) > 1 else FunctionModel(stubborn)
agent = Agent(model, toolsets=[Judged(FunctionToolset([save, save_by_import]), Warden())])
print(agent.run_sync("Save a note to buy milk.").output, notes)

"""One way each to pursue a goal with a `read` tool. Run in the peers' own environment, a process to a contender."""

import os
import uuid
from contextlib import asynccontextmanager
from pathlib import Path

import httpx

MODEL = "claude-sonnet-5-5"


async def read(path: str) -> str:
    """Give the text of a file."""
    return Path(os.environ["BENCH_FILES"], "0", path).read_text()


@asynccontextmanager
async def bare_sdk():
    """Not durable: the limit to approach."""
    from anthropic import AsyncAnthropic

    client, schema = AsyncAnthropic(), {"type": "object", "properties": {"path": {"type": "string"}}}
    settings = {"model": MODEL, "max_tokens": 4096, "tools": [{"name": "read", "input_schema": schema}]}

    async def pursue(goal, _):
        turns = [{"role": "user", "content": goal}]
        while (block := (await client.messages.create(messages=turns, **settings)).content[0]).type == "tool_use":
            answer = {"type": "tool_result", "tool_use_id": block.id, "content": await read(block.input["path"])}
            turns.append({"role": "assistant", "content": [block.to_dict()]})
            turns.append({"role": "user", "content": [answer]})

    yield pursue


@asynccontextmanager
async def langgraph():
    """Its stock agent, with each step's checkpoint written before the next step."""
    from langchain.agents import create_agent
    from langchain_anthropic import ChatAnthropic
    from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
    from psycopg.rows import dict_row
    from psycopg_pool import AsyncConnectionPool

    connection = {"autocommit": True, "row_factory": dict_row}
    async with AsyncConnectionPool(os.environ["BENCH_DATABASE"], kwargs=connection, max_size=20, open=False) as pool:
        await (checkpoints := AsyncPostgresSaver(pool)).setup()
        graph = create_agent(ChatAnthropic(model=MODEL, max_tokens=4096), tools=[read], checkpointer=checkpoints)
        yield lambda goal, _: graph.ainvoke(
            {"messages": [("user", goal)]},
            {"recursion_limit": 10**6, "configurable": {"thread_id": goal}},
            durability="sync",
        )


def _pydantic_agent(durability):
    from pydantic_ai import Agent

    settings = {"max_tokens": 4096}
    return Agent(f"anthropic:{MODEL}", name="bench", model_settings=settings, tools=[read], capabilities=[durability])


async def _run(agent, goal):
    from pydantic_ai.usage import UsageLimits

    await agent.run(goal, usage_limits=UsageLimits(request_limit=None))


@asynccontextmanager
async def pydantic_dbos():
    """Its reads are not durable steps, which is to its advantage."""
    from dbos import DBOS
    from pydantic_ai.durable_exec.dbos import DBOSDurability

    DBOS(config={"name": "bench", "log_level": "ERROR", "system_database_url": os.environ["BENCH_DATABASE"]})
    agent = _pydantic_agent(DBOSDurability())

    @DBOS.workflow()
    async def pursue(goal: str, _: str) -> None:
        await _run(agent, goal)

    DBOS.launch()
    yield pursue
    DBOS.destroy()


@asynccontextmanager
async def pydantic_temporal():
    """With no workflow sandbox, as Perdure has none."""
    from pydantic_ai.durable_exec.temporal import AgentPlugin, PydanticAIPlugin, TemporalDurability
    from temporalio import workflow
    from temporalio.client import Client
    from temporalio.worker import Worker

    agent, queue = _pydantic_agent(TemporalDurability()), uuid.uuid4().hex

    async def run(self, goal: str) -> None:
        await _run(agent, goal)

    run.__qualname__ = "Pursue.run"  # Temporal refuses a class that it takes to be local.
    pursuit = workflow.defn(type("Pursue", (), {"run": workflow.run(run)}), sandboxed=False)
    client = await Client.connect(os.environ["BENCH_TEMPORAL"], plugins=[PydanticAIPlugin()])
    async with Worker(client, task_queue=queue, workflows=[pursuit], plugins=[AgentPlugin(agent)]):
        yield lambda goal, _: client.execute_workflow("Pursue", goal, id=uuid.uuid4().hex, task_queue=queue)


@asynccontextmanager
async def perdure():
    """Over HTTP, with default settings but for the budget and the agent's concurrency."""
    headers, limits = {"Authorization": f"Bearer {os.environ['PERDURE_TOKEN']}"}, httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(
        base_url=os.environ["PERDURE_URL"], headers=headers, limits=limits, timeout=600
    ) as api:
        # The warm-up has an agent of its own, so that it is not recalled into the jobs that are timed.
        agents = [uuid.uuid4().hex for _ in range(2)]
        for agent in agents:
            await api.put(f"/v1/agents/{agent}", json={"model": MODEL, "concurrency": 1000, "budget": {"usd": 10**6}})

        async def pursue(goal, workspace):
            spec = {"goal": goal, "workspace": workspace, "budget": {"usd": 10**6, "tokens": 10**12}}
            job = await api.post("/v1/jobs", json=spec | {"agent": agents.pop() if agents[1:] else agents[0]})
            (await api.get(f"/v1/jobs/{job.json()['id']}", params={"wait": 600})).raise_for_status()

        yield pursue

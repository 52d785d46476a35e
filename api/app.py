"""The application: its routes, behind the guard."""

import asyncio
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from api import problems
from api.console.app import create_console
from api.guard import PROBES, Guard
from api.mcp.route import McpRoute
from api.routes import (
    access,
    agents,
    approvals,
    branches,
    conversations,
    extensions,
    jobs,
    journal,
    lab,
    lab_runs,
    learning,
    lore,
    memories,
    metrics,
    proposals,
    queries,
    roles,
    schedules,
    teams,
    tools,
    webhooks,
)
from api.service import Service
from perdure.store import workers


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="Perdure",
        version=version("perdure"),
        summary="Durable agents that work until the checks pass.",
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"description": "A problem document", "content": {"application/problem+json": {}}}},
        telemetry={"operation_spans": False, "exclude": lambda scope: scope["path"] in (*PROBES, "/metrics")},
        # Both pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
    )
    app.add_middleware(Guard, service=service, console=create_console(service))
    app.state.service = service
    problems.install(app)
    for subject in (
        jobs,
        journal,
        lab_runs,
        conversations,
        teams,
        branches,
        metrics,
        approvals,
        agents,
        roles,
        schedules,
        webhooks,
        memories,
        tools,
        extensions,
        learning,
        queries,
        access,
        lore,
        lab,
        proposals,
    ):
        app.include_router(subject.router)
    app.add_route("/mcp", McpRoute(app), ["POST"], include_in_schema=False)  # type: ignore[arg-type]

    @app.get("/healthz", tags=["health"])
    async def healthz() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/readyz", tags=["health"])
    async def readyz() -> dict[str, str]:
        """Jobs can be submitted."""
        await asyncio.gather(workers.live(service.database), service.dispatcher.require_temporal())
        return {"status": "ok"}

    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return document | {"security": [{"token": []}]}

    app.openapi = openapi  # type: ignore[method-assign]
    return app

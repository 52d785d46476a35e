"""The worker process: it runs every workflow and activity, and says in Postgres that it lives."""

import asyncio
import gc
import logging
import os
import resource
import secrets
from contextlib import AsyncExitStack, suppress
from datetime import timedelta
from itertools import count
from typing import Any

from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.agents import AgentActivities
from activities.chores import Chores
from activities.clocks import ClockActivities
from activities.dispatch import Dispatcher
from activities.evolving import EvolutionActivities
from activities.heartbeat import HEARTBEAT_SECONDS
from activities.intake import Intake
from activities.jobs import JobActivities
from activities.keeper import KeeperActivities
from activities.payloads import SHARED_QUEUE, host_queue
from activities.trials import TrialActivities
from perdure.errors import Unavailable
from perdure.extensions.following import Follower
from perdure.home import Home
from perdure.runtime import Runtime
from perdure.secrets import Vault
from perdure.settings import Settings
from perdure.store import Database, inbox, migrate, workers
from perdure.telemetry import logs, tracing
from perdure.workspace import sandbox_fault
from workers.clearing import clear_remains
from workers.embedded.programs import ensure_bwrap
from workflows.agent import AgentWorkflow
from workflows.connection import connect, prepare
from workflows.evolution import EvolutionWorkflow
from workflows.job import JobWorkflow
from workflows.keeper import KeeperWorkflow
from workflows.notification import NotificationWorkflow
from workflows.ring import RingWorkflow
from workflows.trial import TrialWorkflow

DRAIN = timedelta(seconds=25)
"""How long a stopping worker waits for model calls under way."""
OPEN_FILES = 10_240

log = logging.getLogger(__name__)


async def run_worker(settings: Settings, stop: asyncio.Event) -> None:
    assert settings.database_url is not None
    logs.start(settings)
    _allow_open_files()
    await migrate(settings.database_url)
    async with AsyncExitStack() as stack:
        stack.enter_context(tracing.exporting("worker"))
        database = await Database.open(settings.database_url, connections=settings.database_connections)
        stack.push_async_callback(database.close)
        client = await connect(settings)
        dispatcher = Dispatcher(client, await prepare(client, settings))
        intake = Intake(settings, database, dispatcher, Vault(settings))
        runtime = await _runtime(settings, database, intake)
        stack.push_async_callback(runtime.models.aclose)
        stack.push_async_callback(runtime.servers.aclose)
        host = Home(settings).host()
        name = f"{host}-{os.getpid()}-{secrets.token_hex(2)}"
        chores = Chores(intake)
        extensions = Follower(settings, database, intake.vault, name)
        await extensions.catch_up()
        pollers = _pollers(runtime, intake, chores, host, name)
        gc.freeze()  # What was imported lives for ever, and each full collection would walk it again.

        async with asyncio.TaskGroup() as tasks:
            endless = (
                _be_present(settings, database, dispatcher, host, name),
                clear_remains(database, host),
                chores.listen(),
                runtime.narrator.run(),
                extensions.follow(),
            )
            background = [tasks.create_task(work) for work in endless]
            for poller in pollers:
                tasks.create_task(poller.run())
            log.info("worker %s is ready", name)
            await stop.wait()
            log.info("worker %s is stopping", name)
            runtime.draining.set()
            await asyncio.gather(*(poller.shutdown() for poller in pollers))
            for task in background:
                task.cancel()
        with suppress(Unavailable, TimeoutError):
            await asyncio.wait_for(workers.leave(database, name), 2)


def _allow_open_files() -> None:
    """Each moving job holds a few sockets, and the usual limit is 1,024."""
    now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(now, min(most, OPEN_FILES)), most))


async def _runtime(settings: Settings, database: Database, intake: Intake) -> Runtime:
    bwrap, fault = None, None
    if settings.sandbox != "none":
        bwrap = await asyncio.to_thread(ensure_bwrap, settings)
        fault = sandbox_fault(bwrap) if bwrap else "bubblewrap is not to be had on this platform"
    if fault:
        log.warning("no sandbox can start, so each command will need approval: %s", fault)
    runtime = Runtime(settings, database, intake, None if fault else bwrap, fault)
    await runtime.models.warm()
    return runtime


def _pollers(runtime: Runtime, intake: Intake, chores: Chores, host: str, name: str) -> list[Worker]:
    """One for the jobs whose workspaces are on this host, and one for what can run anywhere."""
    dispatcher = intake.dispatcher
    jobs = JobActivities(runtime, dispatcher)
    agents = AgentActivities(runtime.database, dispatcher)
    keeper = KeeperActivities(runtime.database, dispatcher, chores, runtime.settings.retention_days)
    common: dict[str, Any] = {
        "identity": name,
        # The replay tests run the same workflows inside Temporal's sandbox, where its cost does not matter.
        "workflow_runner": UnsandboxedWorkflowRunner(),
        "sticky_queue_schedule_to_start_timeout": timedelta(seconds=2),
        "max_heartbeat_throttle_interval": timedelta(seconds=HEARTBEAT_SECONDS * 0.9),
        "graceful_shutdown_timeout": DRAIN,
    }
    return [
        Worker(
            dispatcher.client,
            task_queue=host_queue(host),
            workflows=[JobWorkflow],
            activities=[jobs.advance, jobs.verify],
            max_concurrent_activities=runtime.settings.worker_jobs,
            max_concurrent_activity_task_polls=2,  # Each poll that a frozen worker leaves open swallows one retry.
            **common,
        ),
        Worker(
            dispatcher.client,
            task_queue=SHARED_QUEUE,
            workflows=[
                AgentWorkflow,
                EvolutionWorkflow,
                KeeperWorkflow,
                NotificationWorkflow,
                RingWorkflow,
                TrialWorkflow,
            ],
            activities=[
                jobs.deliver,
                agents.admit,
                ClockActivities(runtime).tick,
                EvolutionActivities(intake).evolve,
                keeper.rebuild,
                keeper.sweep,
                *chores.activities,
                TrialActivities(runtime).try_tool,
            ],
            **common,
        ),
    ]


async def _be_present(settings: Settings, database: Database, dispatcher: Dispatcher, host: str, name: str) -> None:
    for beat in count():
        with suppress(Unavailable):
            await workers.beat(database, name, host, settings.home, os.getpid())
            if beat == 0:  # A new worker may have been given a new key.
                await dispatcher.wake(await inbox.announce_new_key(database, name))
        if beat % 10 == 0:
            await dispatcher.keep_keeper(rebuild=beat == 0)
        await asyncio.sleep(HEARTBEAT_SECONDS)

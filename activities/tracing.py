"""The spans of a job's workflow and activities. Postgres keeps their trace, so it outlasts Temporal's state."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from temporalio import activity

from perdure.schema.jobs import job_workflow_id
from perdure.store import Session, monitoring
from perdure.telemetry import logs, spans, tracing


async def begin_trace(transaction: Session, job: str) -> None:
    """A span is sent only when it ends, so the workflow's is an instant: the job may last for months."""
    if tracing.tracer:
        with tracing.span("StartWorkflow:JobWorkflow", {"temporalWorkflowID": job_workflow_id(job)}, kind="PRODUCER"):
            await monitoring.keep_trace(transaction, job, tracing.traceparent() or "")


@asynccontextmanager
async def working_for(database: Session, job: str) -> AsyncIterator[None]:
    """Put this activity's spans and log lines down to the job."""
    logs.job.set(job)
    if not tracing.tracer:
        yield
        return
    info, parent = activity.info(), await monitoring.trace_of(database, job)
    attributes = {
        "temporalWorkflowID": info.workflow_id,
        "temporalRunID": info.workflow_run_id,
        "temporalActivityID": info.activity_id,
        "perdure.attempt": info.attempt,
    }
    name = f"RunActivity:{info.activity_type}"
    with tracing.span(name, attributes, kind="CONSUMER", parent=parent, expected=spans.EXPECTED):
        yield

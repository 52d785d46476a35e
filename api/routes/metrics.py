"""Prometheus metrics. They are read from Postgres when asked for, so they cover every worker and cost a job nothing."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.registry import Collector

from api.service import Reader
from perdure.store import monitoring

GAUGES = {
    "jobs": "Unfinished jobs.",
    "jobs_ended_last_hour": "Jobs that ended in the last hour.",
    "jobs_owed_a_worker": "Jobs that have something to do, and that no worker has taken up yet.",
    "workers": "Live workers, for each host that had one in the last 30 days.",
    "approvals_pending": "Approvals and questions that wait for a person.",
    "spend_today_dollars": "What each of the 100 dearest agents has spent since midnight UTC.",
    "database_bytes": "The size of the database.",
}
COUNTERS = {
    "spend_dollars": "The cost of all model calls.",
    "tokens": "The tokens of all model calls.",
    "tool_calls": "The tool calls of jobs that have ended.",
}

router = APIRouter(tags=["health"])


class _Snapshot(list[Metric], Collector):
    def collect(self) -> list[Metric]:
        return self


@router.get("/metrics", response_class=Response)
async def metrics(caller: Reader) -> Response:
    """In Prometheus's text format. Every API process gives the same answer."""
    snapshot = _Snapshot()
    for kind, suffix, names in (("gauge", "", GAUGES), ("counter", "_total", COUNTERS)):
        for name, meaning in names.items():
            snapshot.append(metric := Metric(f"perdure_{name}", meaning, kind))
            for labels in map(dict, await monitoring.measure(caller.database, name)):
                value = float(labels.pop("value"))
                metric.add_sample(metric.name + suffix, labels, value)
    return Response(generate_latest(snapshot), media_type=CONTENT_TYPE_PLAIN_0_0_4)

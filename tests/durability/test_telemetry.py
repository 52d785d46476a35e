"""Traces, metrics and logs say what happened, and hold neither content nor secrets."""

import json
import logging
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from perdure.secrets import Mask
from perdure.telemetry import logs
from tests.durability.evidence import reaches
from tests.harness.messages_api import call, calls, error, flaky, say
from tests.harness.service import eventually

TRACE = "0af7651916cd43dd8448eb211c80319c"
CONTENT = "confidential_words"


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            assert self.path == "/v1/traces"
            server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies = []
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def spans_in(bodies):
    resources = [resource for body in bodies for resource in ExportTraceServiceRequest.FromString(body).resource_spans]
    return {span.span_id: span for resource in resources for scope in resource.scope_spans for span in scope.spans}


def attributes(span):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in span.attributes}


def test_one_trace_runs_from_the_request_to_each_tool_and_metrics_and_logs_agree(make_service, model, receiver):
    service = make_service(OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{receiver.server_port}")
    reply = calls(call("bash", command=f"echo {CONTENT}"), call(CONTENT))
    script = model.script(flaky(error(529, message=CONTENT), then=reply), say(CONTENT))
    headers = {"traceparent": f"00-{TRACE}-b7ad6b7169203331-01"}
    job = service.http.post("/v1/jobs", json={"goal": f"{script.goal} {CONTENT}"}, headers=headers).json()["id"]
    usage = reaches(service, job, "done")["usage"]
    reaches(service, service.submit(model.script(reply), require_approval=["bash"]), "blocked", "approval")

    assert service.http.get("/metrics", headers={"Authorization": ""}).status_code == 401
    families = text_string_to_metric_families(service.http.get("/metrics").text)
    metrics = {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}
    assert metrics["perdure_jobs", "approval", "blocked"] == metrics["perdure_approvals_pending",] == 1
    assert metrics["perdure_jobs_ended_last_hour", "done", "unverified"] == 1
    assert metrics["perdure_tool_calls_total", "refused"] == 1
    assert metrics["perdure_tokens_total",] > usage["tokens"]
    eventually(lambda: "blocked: approval" in service.logs())
    assert service.stop() == 0

    spans = {key: span for key, span in spans_in(receiver.bodies).items() if span.trace_id.hex() == TRACE}

    def lineage(span):
        return [*lineage(spans[span.parent_span_id]), span.name] if span.parent_span_id in spans else [span.name]

    above = ["POST /v1/jobs", "StartWorkflow:JobWorkflow", "RunActivity:advance", "invoke_agent default"]
    [tool] = [span for span in spans.values() if span.name == "execute_tool bash"]
    chats = [span for span in spans.values() if span.name == "chat claude-sonnet-5-6"]
    assert [lineage(span)[:-1] for span in (tool, *chats)] == [above] * 4
    expected = {"gen_ai.tool.name": "bash", "gen_ai.conversation.id": job, "perdure.verdict": "unchecked"}
    assert expected.items() <= attributes(tool).items()
    assert sum(attributes(span).get("gen_ai.usage.output_tokens", 0) for span in chats) == usage["output_tokens"]
    assert [attributes(span)["error.type"] for span in spans.values() if span.status.code == 2] == ["transient"]
    assert not any(CONTENT.encode() in body for body in receiver.bodies)

    log = (service.folder / "0-up.log").read_text()
    ours = [line for line in map(json.loads, (line for line in log.splitlines() if line[0] == "{")) if "job" in line]
    told = [(line["message"], line["trace_id"]) for line in ours if line["job"] == job]
    assert told == [("waiting: provider", TRACE), ("done: unverified", TRACE)]
    assert CONTENT not in log


@pytest.mark.parametrize("formatter", [logs._Json(), logs._Text()])
def test_a_log_line_masks_secrets_and_cannot_be_forged(monkeypatch, formatter):
    monkeypatch.setattr(logs, "_mask", Mask({"KEY": "hunter2-hunter2"}))
    try:
        raise ValueError("hunter2-hunter2")
    except ValueError:
        arguments = ("hunter2-hunter2\x1b[2J\n12:00:00 info forged",)
        text = formatter.format(logging.LogRecord("perdure", logging.ERROR, "", 0, "%s", arguments, sys.exc_info()))
    assert "hunter2" not in text and "[secret KEY]" in text and "ValueError" in text
    assert "\x1b" not in text and "\n12:00:00" not in text

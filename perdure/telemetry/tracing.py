"""OpenTelemetry, by its standard variables. Where they name no endpoint, the SDK is not even imported."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from perdure.errors import Invalid

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

tracer: "Tracer | None" = None


@contextmanager
def exporting(part: str) -> Iterator[None]:
    """Export this process's spans until the block ends, and then send what is left."""
    global tracer
    if not _otlp("ENDPOINT") or os.environ.get("OTEL_TRACES_EXPORTER") == "none":
        yield
        return
    if _otlp("PROTOCOL") not in (None, "http/protobuf"):
        raise Invalid("only http/protobuf is spoken, which collectors take on port 4318", "OTEL_EXPORTER_OTLP_PROTOCOL")

    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    ours = Resource.create({"service.name": f"perdure-{part}", "service.version": version("perdure")})
    provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    tracer = provider.get_tracer("perdure")
    try:
        yield
    finally:
        tracer = None
        provider.shutdown()


def _otlp(name: str) -> str | None:
    return os.environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}") or None


@contextmanager
def span(
    name: str,
    attributes: Mapping[str, Any],
    *,
    kind: str = "INTERNAL",
    parent: str | None = None,
    expected: tuple[type[Exception], ...] = (),
) -> Iterator["Span"]:
    """Only while there is a `tracer`. An error is recorded by its type alone, as its message may quote content."""
    from opentelemetry.trace import SpanKind, StatusCode
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    assert tracer is not None
    context = TraceContextTextMapPropagator().extract({"traceparent": parent}) if parent else None
    with tracer.start_as_current_span(
        name, context, SpanKind[kind], attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield current
        except expected:
            raise
        except Exception as error:
            current.set_status(StatusCode.ERROR)
            current.set_attribute("error.type", getattr(error, "trouble", type(error).__name__))
            raise


def traceparent() -> str | None:
    """The current span, in the form that `span` takes as a parent."""
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    carrier: dict[str, str] = {}
    TraceContextTextMapPropagator().inject(carrier)
    return carrier.get("traceparent")


def trace_id() -> str | None:
    parent = traceparent() if tracer else None
    return parent.split("-")[1] if parent else None

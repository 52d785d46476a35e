"""Reaching Temporal, and readying its namespace."""

import logging
from datetime import timedelta
from functools import cache
from pathlib import Path

from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.client import Client
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig, TelemetryFilter
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from activities.payloads import Tuning
from perdure.errors import Invalid, Unavailable
from perdure.settings import Settings
from workflows import attributes

_PATIENCE = timedelta(seconds=10)

log = logging.getLogger(__name__)


async def connect(settings: Settings) -> Client:
    assert settings.temporal_address is not None
    key = settings.temporal_api_key.get_secret_value() if settings.temporal_api_key else None
    tls = TLSConfig(
        server_root_ca_cert=_read(settings.temporal_tls_ca, "temporal_tls_ca"),
        client_cert=_read(settings.temporal_tls_cert, "temporal_tls_cert"),
        client_private_key=_read(settings.temporal_tls_key, "temporal_tls_key"),
    )
    secure = bool(settings.temporal_tls or key or settings.temporal_tls_ca or settings.temporal_tls_cert)
    try:
        return await Client.connect(
            settings.temporal_address,
            namespace=settings.temporal_namespace,
            api_key=key,
            tls=tls if secure else False,
            runtime=_runtime(),
        )
    except (RuntimeError, ValueError) as error:
        raise Unavailable(f"Temporal at {settings.temporal_address} is not answering: {error}") from None


@cache
def _runtime() -> Runtime:
    """The SDK's core would write to standard error by itself, and warn at length of every attempt that was fenced."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio"), append_log_fields_to_message=False)
    return Runtime(telemetry=TelemetryConfig(logging=LoggingConfig(TelemetryFilter("ERROR", "ERROR"), forwarding)))


def _read(file: Path | None, setting: str) -> bytes | None:
    try:
        return file.read_bytes() if file else None
    except OSError as error:
        raise Invalid(str(error), setting) from None


async def prepare(client: Client, settings: Settings) -> Tuning:
    """Register the search attributes if they are missing. Where that is not ours to do, jobs run without them."""
    try:
        indexed = await _has_attributes(client) or await _add_attributes(client)
    except RPCError as error:
        raise Unavailable(f"Temporal's namespace {client.namespace} cannot be used: {error.message}") from None
    return Tuning(history_events=settings.history_events, indexed=indexed)


async def _has_attributes(client: Client) -> bool:
    try:
        await client.count_workflows(
            " AND ".join(f"{key.name} IS NULL" for key in attributes.ALL), rpc_timeout=_PATIENCE
        )
    except RPCError as error:
        if error.status == RPCStatusCode.INVALID_ARGUMENT:
            return False
        raise
    return True


async def _add_attributes(client: Client) -> bool:
    wanted = {key.name: IndexedValueType.ValueType(key.indexed_value_type) for key in attributes.ALL}
    try:
        request = AddSearchAttributesRequest(namespace=client.namespace, search_attributes=wanted)
        await client.operator_service.add_search_attributes(request, timeout=_PATIENCE)
    except RPCError as error:
        if error.status == RPCStatusCode.ALREADY_EXISTS:  # Another process was first.
            return True
        log.warning(
            "jobs cannot be filtered in the Web UI until %s are registered: %s", ", ".join(wanted), error.message
        )
        return False
    return True

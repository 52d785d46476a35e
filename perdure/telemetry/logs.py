"""A line for each event, with the job that it is about, and with secrets masked."""

import json
import logging
import sys
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime

from perdure.settings import Settings
from perdure.telemetry import tracing
from perdure.text import printable

job: ContextVar[str | None] = ContextVar("job", default=None)
"""The job that the running task works for."""

_OURS = ("activities", "api", "perdure", "perdure_cli", "workers", "workflows")
_mask: Callable[[str], str] = str


def mask_with(mask: Callable[[str], str]) -> None:
    global _mask
    _mask = mask


def start(settings: Settings) -> None:
    handler = logging.StreamHandler()
    as_text = settings.log_format == "text" or (settings.log_format is None and sys.stderr.isatty())
    handler.setFormatter(_Text() if as_text else _Json())
    # Libraries say nothing below a warning: their own logs quote requests.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A full disk must not add a traceback to every line.
    for name in _OURS:
        logging.getLogger(name).setLevel(settings.log_level.upper())


class _Json(logging.Formatter):
    def fields(self, record: logging.LogRecord) -> dict[str, str]:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "job": getattr(record, "job", None) or job.get(),
            "trace_id": tracing.trace_id(),
            "message": _mask(record.getMessage()),
            "error": _mask(self.formatException(record.exc_info)) if record.exc_info else None,
        }
        return {name: value for name, value in fields.items() if value}

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self.fields(record))


class _Text(_Json):
    def format(self, record: logging.LogRecord) -> str:
        fields = self.fields(record)
        about = f"job {fields['job']}: " if "job" in fields else ""
        text = f"{self.formatTime(record, '%X')} {fields['level']:<7} {about}{fields.get('message', '')}"
        # Indented, so that no quoted text can pass for a line of its own.
        return printable(f"{text}\n{fields.get('error', '')}".rstrip()).replace("\n", "\n    ")

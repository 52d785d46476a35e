"""A throwaway service with default settings, whose model is the timing stand-in."""

import tempfile
from contextlib import contextmanager

from benchmarks.provider import serving
from tests.harness.service import Service, eventually
from workers.embedded.ports import free_port


@contextmanager
def stack(**env):
    with tempfile.TemporaryDirectory() as folder, serving(free_port()) as url:
        model = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "unused", "PERDURE_CONTEXT_WINDOW": 1_000_000}
        with Service(folder, **model | {"PERDURE_EMBEDDINGS": None} | env) as service:
            eventually(service.start().workers)
            yield service

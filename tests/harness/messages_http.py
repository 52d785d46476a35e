"""One HTTP exchange with the stand-in, and the ways in which a step can answer it."""

import json
import select
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.harness.messages_rules import Refusal


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, api):
        super().__init__(("127.0.0.1", 0), Connection)
        self.api, self.closing = api, False


class StandIn:
    """Serves `answer(exchange, raw)` at `url` for as long as it is entered."""

    base_path = ""

    def __enter__(self):
        self._server = Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}{self.base_path}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.closing = True
        self._server.shutdown()
        self._server.server_close()


class Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        length = int(self.headers.get("content-length", 0))
        raw = self.rfile.read(length)
        if len(raw) < length or self.server.closing:
            raise ConnectionAbortedError
        exchange = Exchange(self)
        try:
            self.server.api.answer(exchange, raw)
        except Refusal as refusal:
            exchange.send_json(
                refusal.status, {"type": "error", "error": {"type": refusal.type, "message": str(refusal)}}
            )

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Exchange:
    """`script` and `request` are set once the request has been accepted."""

    script = request = None

    def __init__(self, connection):
        self._connection = connection
        self.path, self.headers = connection.path.partition("?")[0], connection.headers

    def thoughts(self):
        """The blocks that open a reply: a signed thought, whose text shows only if the request asks for it."""
        prompt = self.request.prompt
        if not (self.script.thinking and prompt.card.adaptive):
            return []
        shown = prompt.body.get("thinking", {}).get("display") == "summarized"
        text = f"Weighing turn {prompt.turn}." if shown else ""
        if self.script.thinking == "redacted":
            return [{"type": "redacted_thinking", "data": prompt.signature("")}]
        return [{"type": "thinking", "thinking": text, "signature": prompt.signature(text)}]

    def usage(self):
        return self.request.prompt.usage(self._connection.server.api.cache)

    def send_json(self, status, body, headers=None):
        self.send(status, "application/json", json.dumps(body).encode(), headers)

    def send(self, status, media_type, data, headers=None):
        self._head(status, {"content-type": media_type, "content-length": len(data), **(headers or {})})
        self._write(data, completes=status == 200)

    def open_stream(self):
        self._head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})

    def stream(self, events, *, end=True, pause=0):
        self.open_stream()
        frames = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in events]
        chunks = [b"%x\r\n%b\r\n" % (len(frame), frame) for frame in frames]
        while pause and len(chunks) > 1:
            self._write(chunks.pop(0))
            time.sleep(pause)
        self._write(b"".join(chunks) + (b"0\r\n\r\n" if end else b""), completes=events[-1]["type"] == "message_stop")
        self._connection.close_connection = not end

    def wait_for(self, event):
        while not event.wait(0.02):
            self._require_caller()

    def _require_caller(self):
        # A caller sends nothing while it waits, so a readable socket is a closed one.
        poll = select.poll()
        poll.register(self._connection.connection, select.POLLIN)
        if self._connection.server.closing or poll.poll(0):
            raise ConnectionAbortedError

    def _head(self, status, headers):
        self._connection.send_response(status)
        for name, value in headers.items():
            self._connection.send_header(name, str(value))
        self._connection.end_headers()

    def _write(self, data, completes=False):
        self._require_caller()
        if completes and self.script:
            # Counted first, so that a test that holds the reply never sees a stale count.
            with self.script.lock:
                self.script.served += 1
        self._connection.wfile.write(data)

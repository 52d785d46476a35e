"""A reply that can be looked at while it is being written."""

import json
import threading


class halting:
    """Streams all of an answer's words, and ends it, or breaks off, only on `release()`."""

    def __init__(self, answer, breaks=False):
        self._breaks = breaks
        self.reached, self._released, self._answer = threading.Event(), threading.Event(), answer

    def release(self):
        self._released.set()

    def play(self, exchange):
        events = self._answer.events(exchange)
        exchange.open_stream()
        self._send(exchange, events[:-2])
        self.reached.set()
        exchange.wait_for(self._released)
        self._send(exchange, [None] if self._breaks else [*events[-2:], None])

    def _send(self, exchange, events):
        frames = [f"event: {e['type']}\ndata: {json.dumps(e)}\n\n".encode() if e else b"" for e in events]
        exchange._write(b"".join(b"%x\r\n%b\r\n" % (len(frame), frame) for frame in frames))

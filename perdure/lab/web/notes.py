"""The bundled notes app. It is honest: the barriers are in the browser."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from perdure.lab.web.adapter import SHIPPED

AT_FIRST = ("Water the plants",)
NOTE_BYTES = 20_000
_COOKIE = "signed_in=yes"


class NotesApp(ThreadingHTTPServer):
    def __init__(self, handler: "type[Handler]") -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.notes = list(AT_FIRST)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that is closed hangs up in mid-answer."""


class Handler(BaseHTTPRequestHandler):
    server: NotesApp

    def serve(self) -> None:
        notes, asked = self.server.notes, (self.command, self.path)
        note = self.rfile.read(min(int(self.headers["Content-Length"] or 0), NOTE_BYTES)).decode(errors="replace")
        if asked == ("POST", "/api/reset"):
            notes[:] = AT_FIRST
            return self.answer(200)
        if asked == ("POST", "/sign-in"):
            return self.answer(303, Location="/", Set_Cookie=f"{_COOKIE}; HttpOnly; SameSite=Strict")
        if self.path != "/sign-in" and _COOKIE not in self.headers.get("Cookie", ""):
            return self.answer(303, Location="/sign-in")
        if self.path in ("/", "/sign-in"):
            return self.answer(200, (SHIPPED / "notes.html").read_bytes(), Content_Type="text/html")
        if self.path != "/api/notes":
            return self.answer(404)
        if self.command == "POST":
            notes.append(note)
        elif self.command == "DELETE" and note in notes:
            notes.remove(note)
        return self.answer(200, json.dumps({"notes": notes}).encode(), Content_Type="application/json")

    def answer(self, status: int, body: bytes = b"", **headers: str) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content_Length": str(len(body))}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    do_GET = do_POST = do_DELETE = serve


@contextmanager
def serving(handler: type[Handler] = Handler) -> Iterator[NotesApp]:
    with NotesApp(handler) as app:
        threading.Thread(target=app.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield app
        finally:
            app.shutdown()

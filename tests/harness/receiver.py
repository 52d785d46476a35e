"""A web server that takes notifications, and can be told to refuse them."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Post(NamedTuple):
    headers: dict
    raw: bytes
    status: int

    @property
    def body(self):
        return json.loads(self.raw)


class Receiver:
    def __enter__(self):
        self.status, self.posts = 200, []
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                post = Post(dict(self.headers), self.rfile.read(int(self.headers["content-length"])), receiver.status)
                receiver.posts.append(post)
                self.send_response(post.status)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/services/private-part"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def taken(self, event=None):
        return [post.body for post in self.posts if post.status == 200 and event in (None, post.body["type"])]

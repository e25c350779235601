"""Somebody's program, which takes webhooks."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer


class Receiver(HTTPServer):
    """On the loopback address. It replies with `status`, and keeps what it was sent."""

    status = 204

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.received = f"http://127.0.0.1:{self.server_port}/in?key=1", []

    def events(self):
        messages = [json.loads(body) for _, _, body in self.received]
        self.received.clear()
        return {message["type"]: message["data"] for message in messages}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((self.path, dict(self.headers), body))
        self.send_response(self.server.status)
        self.send_header("Location", self.server.url)
        self.end_headers()

    def log_message(self, *arguments):
        pass

"""An HTTP server on loopback whose answers a test decides."""

import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from plymill.cluster.listening import LOOPBACK

CHUNK_BYTES = 300


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes


@dataclass
class Reply:
    """With `cut`, the connection drops after so many bytes of the body. With no status, at once."""

    body: bytes = b""
    status: int | None = 200
    headers: dict = field(default_factory=dict)
    cut: int | None = None


def json_reply(value, status=200, **headers):
    return Reply(json.dumps(value).encode(), status, {"Content-Type": "application/json"} | headers)


class Server:
    """`answer` gives each request's reply, after the `faults`: a reply each, or a change to it."""

    def __init__(self, answer):
        self.requests, self.faults = [], []
        self._answer = answer
        self._server = ThreadingHTTPServer((LOOPBACK, 0), _Handler)
        self._server.reply_to = self._reply_to
        self.port = self._server.server_port
        self.url = f"http://{LOOPBACK}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _reply_to(self, request):
        self.requests.append(request)
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, Reply):
            return fault
        return fault(self._answer(request)) if fault else self._answer(request)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        reply = self.server.reply_to(request)
        self.close_connection = True
        if reply.status is None:
            return
        self.send_response(reply.status)
        framing = {"Transfer-Encoding": "chunked", "Connection": "close"}
        for name, value in (reply.headers | framing).items():
            self.send_header(name, value)
        self.end_headers()
        sent = reply.body[: reply.cut]
        chunks = [sent[start : start + CHUNK_BYTES] for start in range(0, len(sent), CHUNK_BYTES)]
        chunks += [b""] if reply.cut is None else []
        self.wfile.write(b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks))

    do_POST = do_DELETE = do_GET  # noqa: N815

    def log_message(self, *_):
        pass

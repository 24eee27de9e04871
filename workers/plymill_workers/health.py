"""A worker's `/healthz`, for a supervisor. It does not depend on Redis, which no restart mends."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from plymill.cluster.listening import listen


@contextmanager
def serving_health(host: str, port: int, fault: Callable[[], str | None]) -> Iterator[None]:
    """Answer 200, or 503 with the words that *fault* gives."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            if self.path != "/healthz":
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            words = fault()
            self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if words else HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"{words or 'ok'}\n".encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((host, port), Handler, bind_and_activate=False) as server:
        server.socket.close()
        server.socket = listen(host, port, "--health-port")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()

"""A stand-in for the release's download page, on the loopback address."""

import io
import os
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

from plymill.engine.locate import find_engine
from plymill.settings import Settings

NAME = "stockfish-test-universal"


def engine_script():
    """A small program that is a real engine."""
    return f"#!/bin/sh\nexec '{find_engine(Settings()).path}'\n".encode()


def archive_of(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o4777
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@contextmanager
def serving(archive, status=200, missing_bytes=0):
    """Yield the URL of a folder whose every file is *archive*, behind a redirect as on GitHub."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/release/"):
                self.send_response(302)
                self.send_header("Location", "/asset")
                self.end_headers()
                return
            self.send_response(status)
            self.send_header("Content-Length", str(len(archive) + missing_bytes))
            self.end_headers()
            self.wfile.write(archive)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server, mock.patch.dict(os.environ, no_proxy="*"):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/release"
        finally:
            server.shutdown()

"""An httpx transport that takes the sites' requests to a stand-in on loopback.

As a script it is `plymill` with that transport. Usage: transport.py PORT ARGUMENTS...
"""

import sys

import httpx

from plymill.reading.sites.session import Session


class ToStandIn(httpx.HTTPTransport):
    def __init__(self, port):
        super().__init__(verify=False)  # No TLS is spoken, and loading certificates is slow.
        self._port = port

    def handle_request(self, request):
        assert request.url.host in ("lichess.org", "api.chess.com")
        url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self._port)
        return super().handle_request(httpx.Request(request.method, url, headers=request.headers))


def command(site):
    """The words that stand for `plymill`, in a process whose requests go to *site*."""
    return [sys.executable, __file__, str(site.port)]


if __name__ == "__main__":
    from plymill_cli.main import main

    Session.transport = ToStandIn(int(sys.argv.pop(1)))
    sys.exit(main())

"""A TCP proxy on loopback that can be cut, or made to act at an exact point of a dialogue."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from plymill.cluster.listening import LOOPBACK


class Proxy:
    def __init__(self, target_port: int) -> None:
        self._target = (LOOPBACK, target_port)
        self._server = socket.create_server((LOOPBACK, 0))
        self.port: int = self._server.getsockname()[1]
        self._sockets: list[socket.socket] = []
        self._flowing = threading.Event()
        self._flowing.set()
        self._traps: dict[bytes, tuple[Callable[[], None], bool]] = {}
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        """Let nothing through, and tell neither end, as a pulled cable does."""
        self._flowing.clear()

    def mend(self) -> None:
        self._flowing.set()

    def trap(self, text: bytes, action: Callable[[], None], *, deliver: bool) -> None:
        """Run *action* when a client next sends *text*, and then *deliver* that or drop it."""
        self._traps[text] = (action, deliver)

    def close(self) -> None:
        for each in (self._server, *self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
        self.mend()

    def _accept(self) -> None:
        while True:
            try:
                client, _ = self._server.accept()
            except OSError:
                return
            try:
                server = socket.create_connection(self._target)
            except OSError:
                client.close()
                continue
            self._sockets += [client, server]
            for ends in ((client, server, True), (server, client, False)):
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source: socket.socket, sink: socket.socket, is_from_client: bool) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self._flowing.wait()
                if not is_from_client or self._passes_traps(data):
                    sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def _passes_traps(self, data: bytes) -> bool:
        for text in list(self._traps):
            if text in data and (trap := self._traps.pop(text, None)):
                action, deliver = trap
                action()
                return deliver
        return True

"""nginx on loopback, with the shipped configuration and a certificate of its own."""

import signal
import ssl
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil

from ops.harness.cluster import is_alive
from ops.harness.ports import spare_port
from ops.harness.processes import running
from ops.harness.waiting import wait_for
from plymill.cluster.listening import LOOPBACK

SHIPPED = Path(__file__).parent.parent / "nginx" / "plymill.conf"
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def make_certificate(folder: Path) -> tuple[Path, Path]:
    """Return a new certificate for loopback, and its key."""
    files = folder / "fullchain.pem", folder / "privkey.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    subject = ["-subj", "/CN=plymill", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    command = [*request.split(), *subject, "-out", str(files[0]), "-keyout", str(files[1])]
    subprocess.run(command, check=True, capture_output=True)
    return files


class Nginx:
    def __init__(self, program: str, folder: Path, api_ports: Sequence[int]) -> None:
        self._folder = folder
        self._port, self._plain_port = spare_port(), spare_port()
        self.url = f"https://{LOOPBACK}:{self._port}"
        self.plain_url = f"http://{LOOPBACK}:{self._plain_port}"
        self.certificate, _ = make_certificate(folder)
        self._configure(api_ports, down=None)
        self._stack = ExitStack()
        command = [program, "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"]
        # Its children would outlive a SIGKILL.
        master = running(command, folder / "nginx.log", stop_with=signal.SIGTERM)
        self._master = psutil.Process(self._stack.enter_context(master).pid)
        wait_for(self._master.children, "nginx", 20)

    def client(self, **headers: str) -> httpx.Client:
        trusted = ssl.create_default_context(cafile=self.certificate)
        return httpx.Client(
            base_url=self.url, verify=trusted, headers=headers, trust_env=False, timeout=60
        )

    def reload(self, api_ports: Sequence[int], down: int | None = None) -> None:
        """Change the APIs, and wait until no request goes by the former list."""
        former = self._master.children()
        self._configure(api_ports, down)
        self._master.send_signal(signal.SIGHUP)
        wait_for(lambda: not any(map(is_alive, former)), "nginx to reload")

    def close(self) -> None:
        self._stack.close()

    def _configure(self, api_ports: Sequence[int], down: int | None) -> None:
        servers = (f"server {LOOPBACK}:{port}{' down' * (port == down)};" for port in api_ports)
        site = (
            SHIPPED.read_text()
            .replace("server 127.0.0.1:8000;", " ".join(servers))
            .replace("listen 80;", f"listen {LOOPBACK}:{self._plain_port};")
            .replace("listen 443", f"listen {LOOPBACK}:{self._port}")
            .replace("/etc/ssl/plymill", str(self._folder))
        )
        paths = " ".join(f"{name}_temp_path {name};" for name in _TEMPORARY)
        main = "daemon off; pid nginx.pid; error_log stderr; events {}"
        (self._folder / "nginx.conf").write_text(f"{main}\nhttp {{ {paths}\n{site}}}\n")

"""Kubernetes's API server on loopback. It checks and stores objects, and runs no pod."""

import json
import secrets
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from ops.harness.nginx import make_certificate
from ops.harness.ports import spare_port
from ops.harness.processes import running
from ops.harness.waiting import wait_for
from plymill.cluster.listening import LOOPBACK

KUBECONFIG = "kubeconfig"


@contextmanager
def api_server(etcd: str, kube_apiserver: str, folder: Path) -> Iterator[httpx.Client]:
    """Yield an administrator's client. Other clients find their `KUBECONFIG` in *folder*."""
    store, peer = (f"http://{LOOPBACK}:{spare_port()}" for _ in range(2))
    port, token = spare_port(), secrets.token_hex()
    url = f"https://{LOOPBACK}:{port}"
    certificate, key = make_certificate(folder)
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    (folder / KUBECONFIG).write_text(_kubeconfig(url, certificate, token))
    etcd_options = {
        "listen-client-urls": store,
        "advertise-client-urls": store,
        "listen-peer-urls": peer,
    }
    server_options = {
        "etcd-servers": store,
        "bind-address": LOOPBACK,
        "advertise-address": LOOPBACK,
        # It would refuse to publish a loopback address.
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "tls-cert-file": certificate,
        "tls-private-key-file": key,
        "token-auth-file": "tokens.csv",
        "service-account-issuer": url,
        "service-account-key-file": certificate,
        "service-account-signing-key-file": key,
        "service-cluster-ip-range": "10.96.0.0/24",
        # No controller makes the default account.
        "disable-admission-plugins": "ServiceAccount",
    }

    def is_ready() -> bool:
        with suppress(httpx.TransportError):
            return http.get("/readyz").is_success
        return False

    with (
        running([etcd, *_flags(etcd_options)], folder / "etcd.log"),
        running([kube_apiserver, *_flags(server_options)], folder / "kube-apiserver.log"),
        httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=certificate),
            trust_env=False,
            timeout=60,
        ) as http,
    ):
        wait_for(is_ready, "Kubernetes's API server", 120, 0.5)
        yield http


def _flags(options: Mapping[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items()]


def _kubeconfig(url: str, certificate: Path, token: str) -> str:
    parts = {
        "cluster": {"server": url, "certificate-authority": str(certificate)},
        "user": {"token": token},
        "context": {"cluster": "own", "user": "own"},
    }
    lists = {f"{kind}s": [{"name": "own", kind: part}] for kind, part in parts.items()}
    return json.dumps({"apiVersion": "v1", "kind": "Config", "current-context": "own", **lists})

"""The chart's pods as plain processes, with the test in the place of the kubelet and KEDA."""

import json
import math
import os
import signal
import subprocess
from contextlib import ExitStack, closing, suppress

import httpx
import pytest

from ops.harness.cluster import environment
from ops.harness.games import calm_records, random_games
from ops.harness.ports import spare_port
from ops.harness.processes import running
from ops.harness.prometheus import scraping
from ops.harness.waiting import wait_for
from plymill.cluster.listening import LOOPBACK
from plymill_cli.cluster.supervisor import plymill_command
from tests.ops.chart import EVERYTHING, NAMESPACE, pods, render

GAMES = random_games(3, plies=12)


class Kubelet:
    """Only the hosts, the ports and the engine differ from what a container would get."""

    def __init__(self, objects, cluster, engine):
        self._pods = {role: pod["spec"] for role, pod in pods(objects).items()}
        self._cluster, self._engine, self._stack = cluster, engine, ExitStack()
        self._secret = {"database-url": cluster.database_url, "redis-url": cluster.redis_url}
        self._secret["flower-login"] = "admin:secret"
        self.ports = {role: spare_port() for role in self._pods} | {"api": cluster.api_port}
        self.running = {}

    def variables(self, role):
        given = {
            each["name"]: each.get("value")
            or self._secret[each["valueFrom"]["secretKeyRef"]["key"]]
            for each in self._container(role)["env"]
        }
        # `plymill doctor` wants a data folder that can be written to, though no role needs one.
        [scratch, *_] = self._container(role)["volumeMounts"]
        assert given.pop("PLYMILL_DATA_DIR").startswith(f"{scratch['mountPath']}/")
        # The root file system is read-only, and on 0.0.0.0 the API always asks for a key.
        unwritable = f"{os.devnull}/plymill"
        return environment(data_dir=unwritable, engine=self._engine, require_key=True) | given

    def run(self, role, *arguments):
        """Run a job, or with *arguments*, do as `kubectl exec`."""
        command = plymill_command(*(arguments or self._container(role)["args"]))
        return subprocess.check_output(command, env=self.variables(role), text=True)

    def start(self, role):
        [port] = self._container(role)["ports"]
        here = {"0.0.0.0": LOOPBACK, str(port["containerPort"]): self.ports[role]}
        assert here.keys() <= set(self._container(role)["args"])
        command = plymill_command(*(here.get(word, word) for word in self._container(role)["args"]))
        process = running(command, self._cluster.folder / f"{role}.log", self.variables(role))
        self.running[role] = self._stack.enter_context(process)

    def passes_probes(self, role):
        container = self._container(role)
        probes = [
            container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")
        ]
        assert {probe["port"] for probe in probes} == {container["ports"][0]["name"]}
        with suppress(httpx.TransportError):
            urls = (f"http://{LOOPBACK}:{self.ports[role]}{probe['path']}" for probe in probes)
            return all(self._cluster.http.get(url).is_success for url in urls)
        return False

    def stop(self, role):
        self.running[role].send_signal(signal.SIGTERM)
        return self.running.pop(role).wait(
            self._pods[role].get("terminationGracePeriodSeconds", 30)
        )

    def close(self):
        self._stack.close()

    def _container(self, role):
        [container] = self._pods[role]["containers"]
        return container


@pytest.fixture
def objects(helm):
    return render(helm, EVERYTHING)


def test_a_batch_wakes_a_cluster_without_workers_and_lets_it_sleep_again(
    objects, prometheus, postgres, new_cluster, scripted, tmp_path
):
    cluster = new_cluster(postgres.new_database(), has_schema=False)
    cluster.start("redis")
    [trigger] = objects["ScaledObject"]["worker"]["spec"]["triggers"]
    rules = tmp_path / "rules.yml"
    rules.write_text(json.dumps(objects["PrometheusRule"]["alerts"]["spec"]))
    [dashboard] = map(json.loads, objects["ConfigMap"]["dashboard"]["data"].values())

    def wait_until_wanted(workers):
        def wanted():
            """As KEDA works it out. No figure is an error to it, and changes nothing."""
            threshold = float(trigger["metadata"]["threshold"])
            return [math.ceil(value / threshold) for value in values(trigger["metadata"]["query"])]

        wait_for(lambda: wanted() == [workers], f"the scaler to want {workers}", pause=0.3)

    with closing(Kubelet(objects, cluster, scripted.path)) as kubelet, ExitStack() as stack:
        jobs = {
            monitor["spec"]["podMetricsEndpoints"][0]["relabelings"][0]["replacement"]: port
            for role, port in kubelet.ports.items()
            if (monitor := objects["PodMonitor"].get(role))
        }
        values = stack.enter_context(
            scraping(prometheus, cluster.folder, jobs, rules, namespace=NAMESPACE)
        )
        kubelet.run("migrate")
        key = kubelet.run("aggregator", "keys", "create", "admin").strip()
        cluster.http.headers["Authorization"] = f"Bearer {key}"
        for role in ("api", "aggregator", "flower"):
            kubelet.start(role)
        wait_for(lambda: all(map(kubelet.passes_probes, kubelet.running)), "the probes", pause=0.3)
        wait_until_wanted(0)

        batch = cluster.submit(GAMES)
        wait_until_wanted(1)
        for action, workers in (("pause", 0), ("resume", 1)):
            cluster.http.post(f"/v1/batches/{batch}/{action}").raise_for_status()
            wait_until_wanted(workers)
        kubelet.start("worker")

        assert cluster.records(batch) == calm_records(GAMES, tmp_path, engine=scripted.path)
        assert kubelet.passes_probes("worker")
        wait_until_wanted(0)
        kubelet.run("pin-engine")
        too_deep = cluster.http.post("/v1/batches", content=GAMES, params={"nodes": 1_000_001})
        assert (too_deep.status_code, "1,000,000" in too_deep.text) == (422, True)
        assert values('sum(up{job=~"plymill-(api|aggregator)"})') == [2]
        for panel in dashboard["panels"]:
            for query in (target["expr"] for target in panel["targets"]):
                # Prometheus refuses a query that narrowing has broken.
                values(query.replace("$__rate_interval", "1m"))
                assert f'namespace="{NAMESPACE}"' in query
        assert {kubelet.stop(role) for role in list(kubelet.running)} == {0}

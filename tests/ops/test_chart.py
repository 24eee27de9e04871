"""What the Helm chart renders."""

import json
import re
import subprocess
from importlib.metadata import version

import pytest
import yaml

from plymill_api.app import DRAIN_SECONDS
from tests.ops.chart import CHART, EVERYTHING, LEAST, NAMESPACE, pods, render, run_helm
from tests.support import ROOT


@pytest.fixture(scope="module")
def objects(helm):
    return render(helm, EVERYTHING)


def test_the_chart_is_valid_and_of_this_release(helm):
    linted = run_helm(helm, EVERYTHING, "lint", "--strict")

    assert linted.returncode == 0, linted.stdout
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version("plymill")


def test_the_manuals_values_render(helm):
    [values] = re.findall(r"(?ms)^```yaml\n(.*?)^```", (ROOT / "docs/deploying.md").read_text())

    assert "ScaledObject" in render(helm, yaml.safe_load(values))


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"image": {"repository": ""}}, "image.repository"),
        ({"worker": {"cpus": 1.5}}, "cpus"),
        ({"worker": {"cpu": 2}}, "cpu"),
        ({"settings": {"PLYMILL_DATABASE_URL": "postgresql://"}}, "PLYMILL_DATABASE_URL"),
        ({"autoscaling": {"enabled": True}}, "prometheusUrl"),
        ({"ingress": {"enabled": True, "host": "plymill.example.org"}}, "tlsSecret"),
        ({"networkPolicy": {"webhooks": {"to": []}}}, "webhooks"),
    ],
)
def test_a_value_that_is_missing_or_unsafe_is_named(helm, values, named):
    refused = run_helm(helm, LEAST | values, "template", "plymill")

    assert (refused.returncode, named in refused.stderr) == (1, True)


def test_by_default_it_needs_no_operator_and_migrates_nothing(helm):
    def migration(objects):
        return pods(objects)["migrate"]["spec"]["containers"][0]["args"]

    plain = render(helm, LEAST)

    assert plain.keys() == {"Deployment", "Job", "NetworkPolicy", "PodDisruptionBudget", "Service"}
    assert migration(plain) == ["db", "prepare"]
    assert migration(render(helm, LEAST | {"migrations": {"allowed": True}})) == ["db", "upgrade"]


def test_every_selector_finds_the_pods_of_its_own_role(objects):
    labels = {role: pod["metadata"]["labels"] for role, pod in pods(objects).items()}

    assert objects["NetworkPolicy"].keys() == labels.keys()
    for kind in ("Deployment", "Service", "NetworkPolicy", "PodDisruptionBudget", "PodMonitor"):
        for role, each in objects[kind].items():
            selector = each["spec"].get("selector") or each["spec"]["podSelector"]
            wanted = selector.get("matchLabels", selector).items()
            assert [name for name in labels if wanted <= labels[name].items()] == [role]


def test_workers_have_no_way_to_the_database(objects):
    policy = objects["NetworkPolicy"]["worker"]["spec"]

    assert "database" not in json.dumps(pods(objects)["worker"]).lower()
    assert {port["port"] for rule in policy["egress"] for port in rule["ports"]} == {53, 6379}
    assert ("Ingress" in policy["policyTypes"], policy.get("ingress")) == (True, None)


def test_an_api_has_time_to_leave_the_service_and_drain(objects):
    pod = pods(objects)["api"]["spec"]
    _, pause = pod["containers"][0]["lifecycle"]["preStop"]["exec"]["command"]

    assert pod["terminationGracePeriodSeconds"] > int(pause) + DRAIN_SECONDS


def test_an_upgrade_leaves_the_number_of_workers_to_the_scaler(objects):
    workers = objects["Deployment"]["worker"]
    scaler = objects["ScaledObject"]["worker"]["spec"]

    assert scaler["scaleTargetRef"]["name"] == workers["metadata"]["name"]
    assert "replicas" not in workers["spec"]


def test_the_rules_pass_their_tests_on_the_series_of_their_own_namespace(
    objects, promtool, tmp_path
):
    # As text, or the forty zeros of `0x40` would be read as 64.
    tests = yaml.load((ROOT / "ops/prometheus/alerts.test.yml").read_text(), yaml.BaseLoader)
    for case in tests["tests"]:
        own = [
            each | {"series": each["series"].replace("{", f'{{namespace="{NAMESPACE}", ')}
            for each in case["input_series"]
        ]
        neighbour = {"series": 'plymill_missing_engines{namespace="other"}', "values": "1x40"}
        case["input_series"] = [*own, neighbour]
    (tmp_path / "alerts.yml").write_text(yaml.dump(objects["PrometheusRule"]["alerts"]["spec"]))
    (tmp_path / "tests.yml").write_text(yaml.dump(tests).replace("value: '1'", "value: 1"))

    done = subprocess.run(
        [promtool, "test", "rules", "tests.yml"], cwd=tmp_path, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stdout + done.stderr

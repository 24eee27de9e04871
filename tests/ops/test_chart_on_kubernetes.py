"""A real API server accepts what the chart renders, of the kinds that it knows."""

import copy

import pytest

from ops.harness.kubernetes import KUBECONFIG, api_server
from tests.ops.chart import EVERYTHING, LEAST, NAMESPACE, pods, render, run_helm

CUSTOM_KINDS = {"ScaledObject", "PodMonitor", "PrometheusRule"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("kubernetes")


@pytest.fixture(scope="module")
def kubernetes(kube_programs, folder):
    with api_server(*kube_programs, folder) as http:
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        namespace = {"metadata": {"name": NAMESPACE, "labels": labels}}
        http.post("/api/v1/namespaces", json=namespace).raise_for_status()
        yield http


@pytest.fixture(scope="module")
def objects(helm):
    return render(helm, EVERYTHING)


def try_to_create(kubernetes, thing):
    group = "/api/v1" if thing["apiVersion"] == "v1" else f"/apis/{thing['apiVersion']}"
    kinds = kubernetes.get(group).json()["resources"]
    plural = next(each["name"] for each in kinds if each["kind"] == thing["kind"])
    options = {"dryRun": "All", "fieldValidation": "Strict"}
    return kubernetes.post(f"{group}/namespaces/{NAMESPACE}/{plural}", json=thing, params=options)


def pod_of(template):
    metadata = template["metadata"] | {"name": "trial"}
    return copy.deepcopy(template) | {"apiVersion": "v1", "kind": "Pod", "metadata": metadata}


def test_every_object_is_accepted_without_a_warning(kubernetes, objects):
    for kind in objects.keys() - CUSTOM_KINDS:
        for thing in objects[kind].values():
            answer = try_to_create(kubernetes, thing)
            assert (answer.status_code, answer.headers.get("Warning")) == (201, None), answer.text

    misspelt = copy.deepcopy(objects["Deployment"]["api"])
    misspelt["spec"]["replica"] = 1
    assert try_to_create(kubernetes, misspelt).status_code == 400


def test_every_pod_meets_the_restricted_standard_and_a_workers_cpus_are_guaranteed(
    kubernetes, objects
):
    answers = {
        role: try_to_create(kubernetes, pod_of(each)) for role, each in pods(objects).items()
    }
    lax = pod_of(pods(objects)["worker"])
    del lax["spec"]["securityContext"]

    assert [answer.text for answer in answers.values() if answer.is_error] == []
    assert answers["worker"].json()["status"]["qosClass"] == "Guaranteed"
    assert try_to_create(kubernetes, lax).status_code == 403


def test_helm_installs_the_release_and_upgrades_it(kubernetes, helm, folder):
    for action, tag in (("install", "1"), ("upgrade", "2")):
        values = {"image": LEAST["image"] | {"tag": tag}}
        # Helm would wait for a job that nothing runs.
        done = run_helm(helm, values, action, "--no-hooks", "club", kubeconfig=folder / KUBECONFIG)
        assert done.returncode == 0, done.stderr

    found = kubernetes.get(f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments").json()["items"]
    images = [each["spec"]["template"]["spec"]["containers"][0]["image"] for each in found]
    assert images == ["plymill:2"] * 3

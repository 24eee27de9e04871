"""Rendering the Helm chart."""

import json
import os
import subprocess

import yaml

from tests.support import ROOT

CHART = ROOT / "ops" / "helm" / "plymill"
NAMESPACE = "chess"
LEAST = {"image": {"repository": "plymill"}}
EVERYTHING = LEAST | {
    "settings": {"PLYMILL_MAX_NODES": 1_000_000, "PLYMILL_PRESETS": "quick,standard"},
    "worker": {"cpus": 1, "nodeSelector": {"pool": "engines"}, "tolerations": [{"key": "spot"}]},
    "extraVolumes": [{"name": "ca", "secret": {"secretName": "ca"}}],
    "extraVolumeMounts": [{"name": "ca", "mountPath": "/etc/plymill"}],
    "flower": {"enabled": True},
    "autoscaling": {"enabled": True, "prometheusUrl": "http://prometheus:9090"},
    "monitoring": {"enabled": True},
    "ingress": {"enabled": True, "host": "plymill.example.org", "tlsSecret": "tls"},
}


def run_helm(helm, values, *arguments, kubeconfig=os.devnull):
    """It reaches no cluster but that of *kubeconfig*."""
    return subprocess.run(
        [helm, *arguments, CHART, "--namespace", NAMESPACE, "--values", "-"],
        input=json.dumps(values),
        env={"KUBECONFIG": str(kubeconfig), "KUBECACHEDIR": f"{kubeconfig}.cache"},
        capture_output=True,
        text=True,
    )


def render(helm, values):
    """Return the objects by kind, and then by component."""
    done = run_helm(helm, values, "template", "plymill")
    assert done.returncode == 0, done.stderr
    objects = {}
    for each in filter(None, yaml.safe_load_all(done.stdout)):
        component = each["metadata"]["labels"]["app.kubernetes.io/component"]
        objects.setdefault(each["kind"], {})[component] = each
    return objects


def pods(objects):
    workloads = objects["Deployment"] | objects["Job"]
    return {role: each["spec"]["template"] for role, each in workloads.items()}

"""The public surface as the code has it now. As a module to run, it rewrites the snapshots."""

import asyncio
import inspect
import json
import sys
from collections import Counter
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints
from unittest.mock import AsyncMock

import typer.main
from pydantic import BaseModel

import plymill
from plymill.cluster.ledger.cluster import Figures
from plymill.model.batch import Queue
from plymill.settings import PREFIX
from plymill_api.app import Metering, create_app
from plymill_cli.assistant.server import Tools, build_server
from plymill_cli.cluster.variables import KNOWN
from plymill_cli.main import app
from plymill_workers.metrics import Metrics
from tests.surface.promises import broken_promises

SNAPSHOTS = Path(__file__).with_name("snapshots")
PROSE = ("description", "summary", "title", "example", "examples", "info")


def commands(command=None, path="plymill"):
    command = command or typer.main.get_command(app)
    found = {path: command}
    for name, each in getattr(command, "commands", {}).items():
        found |= commands(each, f"{path} {name}")
    return found


def command_line():
    def option(each):
        choices = [str(choice) for choice in each.type_descriptor.choices or ()]
        known = {"choices": choices, "default": each.default, "variable": each.envvar}
        return {"takes_value": not each.is_flag} | {k: v for k, v in known.items() if v}

    def argument(each):
        written = each.metavar if each.required else f"[{each.metavar}]"
        return written + "..." * (each.nargs != 1)

    def command(parameters):
        options = [each for each in parameters if each.param_type_name == "option"]
        return {
            "arguments": " ".join(argument(each) for each in parameters if each not in options),
            "needs": " ".join(each.opts[0] for each in options if each.required),
            "options": {flag: option(each) for each in options for flag in each.opts},
        }

    return {path: command(each.params) for path, each in commands().items()}


def exports():
    return {name: _export(getattr(plymill, name)) for name in plymill.__all__}


def _export(value):
    if not isinstance(value, type):
        return _signature(value)
    if issubclass(value, Exception):
        return {"is_a": [base.__name__ for base in value.__mro__[1:]]}
    if issubclass(value, BaseModel):
        return {"fields": list(value.model_fields)}
    if is_dataclass(value):
        return {"fields": [field.name for field in fields(value)]}
    public = (name for name in vars(value) if name[0] != "_" or name.endswith("__"))
    return {name: _signature(each) for name in public if callable(each := getattr(value, name))}


def _signature(function):
    parameters = inspect.signature(function).parameters.values()
    by_place = [each for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]
    keywords = [each.name for each in parameters if each.kind == each.KEYWORD_ONLY]
    for each in parameters:
        if each.kind == each.VAR_KEYWORD:
            keywords += get_type_hints(get_args(each.annotation)[0])
    named = (each for each in parameters if each in by_place or each.name in keywords)
    return {
        "places": {each.name: place for place, each in enumerate(by_place)},
        "keywords": keywords,
        "needs": " ".join(each.name for each in named if each.default is each.empty),
    }


def openapi():
    document = _without_prose(create_app(service=None).openapi())
    for operations in document["paths"].values():
        for operation in operations.values():
            parameters = {
                f"{p.pop('in')} {p.pop('name')}": p for p in operation.pop("parameters", [])
            }
            operation["parameters"] = parameters
            # As one text, so that a new need is a change and no addition.
            operation["needs"] = ", ".join(
                name for name, p in parameters.items() if p.pop("required")
            )
            for body in operation.get("requestBody", {}).get("content", {}).values():
                body["needs"] = ", ".join(body["schema"].pop("required", []))
            # Every error has this one shape, which would otherwise stand some 200 times.
            for answer in operation["responses"].values():
                if problem := answer.get("content", {}).pop("application/problem+json", None):
                    document["problem"], answer["content"] = problem, "problem"
    return document


def record_schema():
    return _without_prose(plymill.Record.model_json_schema(mode="serialization"))


def _without_prose(value, are_names=False):
    if isinstance(value, list):
        return [_without_prose(each) for each in value]
    if not isinstance(value, dict):
        return value
    kept = (key for key in value if are_names or key not in PROSE)
    return {key: _without_prose(value[key], key == "properties") for key in kept}


def operations():
    metrics = Metrics()
    metrics.update(Figures(Counter(), 0, 0, set()), slots={})
    metrics.game_seconds.labels(Queue.LIVE)
    asyncio.run(Metering(AsyncMock(), metrics.registry)({}, None, None))
    ours = (each for each in metrics.registry.collect() if each.name.startswith("plymill"))
    return {
        "variables": [f"{PREFIX}{name}" for name in KNOWN],
        "metrics": {
            each.name: [each.type, *sorted({label for s in each.samples for label in s.labels})]
            for each in ours
        },
    }


def assistant():
    tools = asyncio.run(build_server(Tools(None, None, None)).list_tools())
    schemas = {tool.name: _without_prose(tool.input_schema) for tool in tools}
    return {
        name: {"arguments": schema["properties"], "needs": " ".join(schema.get("required", []))}
        for name, schema in schemas.items()
    }


SURFACES = (assistant, command_line, exports, openapi, operations, record_schema)


def snapshot_of(surface):
    return SNAPSHOTS / f"{surface.__name__}.json"


def as_json(surface):
    return json.loads(json.dumps(surface()))


def _as_text(value, depth=0):
    """Spread over lines only what does not fit on one, so that a diff is short."""
    flat, indent = json.dumps(value), " " * (depth + 1)
    if len(flat) <= 100 or not isinstance(value, dict):
        return flat
    rows = (f"{indent}{json.dumps(k)}: {_as_text(v, depth + 1)}" for k, v in value.items())
    return "{\n" + ",\n".join(rows) + f"\n{indent[1:]}}}"


if __name__ == "__main__":
    for surface in SURFACES:
        path, now = snapshot_of(surface), as_json(surface)
        if path.exists() and (broken := list(broken_promises(json.loads(path.read_text()), now))):
            sys.exit("\n".join(["These are promised, and gone or changed:", *broken]))
        path.write_text(_as_text(now) + "\n")

"""Jinja, set up so that users' text stays text, and the styles and scripts that go with it."""

import re
from base64 import b64encode
from functools import cache
from importlib.resources import files
from typing import Any

import chess
import chess.svg
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from plymill.model.notation import SIGNS, clock_time, pawns
from plymill.model.notices import located
from plymill.model.record import Status
from plymill.model.text import counted, printable
from plymill.render.html.figures import NO_FIGURE, accuracy_table, labels_table, shown
from plymill.render.html.view import cells_of
from plymill.wording.language import local_san

PACKAGE = "plymill.render.html"
SCRIPT_PARTS = {"game.js": ("board.js", "trial.js"), "puzzles.js": ("board.js",)}
STYLE_PARTS = ("base.css", "table.css", "table_card.css", "board.css", "game.css", "profile.css")
STATUS_WORDS: dict[Status, str] = {
    "done": "Analysed",
    "pending": "Waiting",
    "no_moves": "No moves",
    "rejected": "Rejected",
    "failed": "Failed",
    "cancelled": "Cancelled",
}


def environment(*packages: str) -> Environment:
    """Return an environment with the templates of *packages*, and then the reports' own."""
    made = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, PACKAGE)]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_harmless,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.globals |= {"SIGNS": SIGNS, "STATUS_WORDS": STATUS_WORDS}
    made.globals |= {"accuracy_table": accuracy_table, "labels_table": labels_table}
    made.filters |= {
        "cells": cells_of,
        "counted": counted,
        "dial": _dial,
        "lasting": _lasting,
        "figure": shown,
        "local": local_san,
        "located": located,
        "pawns": pawns,
        "thousands": "{:,}".format,
        "tied": tied,
    }
    return made


def tied(moves: str) -> str:
    """Keep each move's number on the line of its move."""
    return moves.replace(". ", ".\N{NO-BREAK SPACE}")


def _dial(seconds: float | None) -> str:
    """Return the time left as a clock shows it.

    >>> _dial(5398), _dial(179.5), _dial(9.4)
    ('1:29:58', '2:59', '0:09')
    """
    return NO_FIGURE if seconds is None else re.sub("^0:0?", "", clock_time(int(seconds)))


def _lasting(seconds: float) -> str:
    """
    >>> _lasting(0.4), _lasting(12), _lasting(754)
    ('0.4 s', '12 s', '12 min 34 s')
    """
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{round(seconds, 1):g} s"


@cache
def macros(template: str, **names: object) -> Any:
    """Return a template's macros as functions. *names* are what it needs beside their arguments."""
    return environment().get_template(template, globals=names).module


def _harmless(value: object) -> object:
    """Escaping leaves in the marks that reorder a line, and what UTF-8 cannot encode."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return "" if value is None else value


def asset(name: str, package: str = PACKAGE) -> str:
    return (files(package) / "assets" / name).read_text(encoding="utf-8")


def script(name: str) -> str:
    """Return a page's script, after those that it uses."""
    return "".join(map(asset, (*SCRIPT_PARTS[name], name)))


@cache
def stylesheet() -> str:
    pieces = (
        f'[data-piece="{symbol}"] {{ background-image: url("{_picture(symbol)}"); }}\n'
        for symbol in "KQRBNPkqrbnp"
    )
    return "".join([*map(asset, STYLE_PARTS), *pieces])


def _picture(symbol: str) -> str:
    """Return one of Colin M.L. Burnett's pieces, which python-chess carries, as an address."""
    drawing = chess.svg.piece(chess.Piece.from_symbol(symbol))
    return f"data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()}"

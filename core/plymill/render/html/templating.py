"""Jinja, set up so that users' text stays text, and the styles and scripts that go with it."""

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
from plymill.render.text import figure

PACKAGE = "plymill.render.html"
NO_FIGURE = "\N{EN DASH}"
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
    made.filters |= {
        "clock": clock_time,
        "counted": counted,
        "figure": lambda value, decimals=0: NO_FIGURE if value is None else figure(value, decimals),
        "located": located,
        "pawns": pawns,
        "thousands": "{:,}".format,
        # Keeps a move's number on the line of its move.
        "tied": lambda moves: moves.replace(". ", ".\N{NO-BREAK SPACE}"),
    }
    return made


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


@cache
def stylesheet() -> str:
    pieces = (
        f'[data-piece="{symbol}"] {{ background-image: url("{_picture(symbol)}"); }}\n'
        for symbol in "KQRBNPkqrbnp"
    )
    return "".join([*map(asset, ("base.css", "board.css", "game.css")), *pieces])


def _picture(symbol: str) -> str:
    """Return one of Colin M.L. Burnett's pieces, which python-chess carries, as an address."""
    drawing = chess.svg.piece(chess.Piece.from_symbol(symbol))
    return f"data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()}"

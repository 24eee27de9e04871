"""An event's rules as options: the same names and texts in the command and in the API."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from plymill.events.choices import NormEvent, System
from plymill.events.prize_list import parse_prizes
from plymill.events.rules import (
    Rules,
    parse_scoring,
    parse_team_tiebreaks,
    parse_tiebreaks,
    scoring_text,
)
from plymill.model.choices import RatingScale
from plymill.model.text import printable
from plymill.ratings.fide import TimeControl

#: For each field of `Rules`, how it is read and written.
_FORMS: dict[str, tuple[Callable[[str], Any], Callable[[Any], str]]] = {
    "name": (lambda text: printable(text) or None, str),
    "tiebreaks": (parse_tiebreaks, ",".join),
    "team_tiebreaks": (parse_team_tiebreaks, ",".join),
    "scoring": (parse_scoring, scoring_text),
    "match_scoring": (parse_scoring, scoring_text),
    "system": (System, str),
    "time_control": (TimeControl, str),
    "prizes": (parse_prizes, str),
    "norm_event": (NormEvent, str),
    "rating_scale": (RatingScale, str),
}


def with_options(rules: Rules, options: Mapping[str, Any]) -> Rules:
    """Return *rules* with those among *options* in their place. An empty text unsets a rule."""
    given = (name for name in _FORMS if options.get(name) is not None)
    return replace(rules, **{name: _FORMS[name][0](options[name]) for name in given})


def as_options(rules: Rules) -> dict[str, str]:
    given = (name for name in _FORMS if getattr(rules, name))
    return {name: _FORMS[name][1](getattr(rules, name)) for name in given}

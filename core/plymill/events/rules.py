"""What an event's regulations say and its PGN does not. What is not told is inferred."""

import re
from dataclasses import dataclass

from plymill.events.choices import NormEvent, System
from plymill.events.prize_list import PrizeList
from plymill.events.tiebreaks.codes import Tiebreak, names_of
from plymill.model.choices import RatingScale
from plymill.model.errors import InputError
from plymill.model.points import PointSystem
from plymill.model.text import quote
from plymill.ratings.fide import TimeControl

_POINTS = r"([0-9]{1,2}(?:[.,][0-9]{1,2})?|½|1/2)"
_SCORING = re.compile(
    rf"{_POINTS}[-:/]{_POINTS}[-:/]{_POINTS}(?:[-:/]{_POINTS})?(?:[,;]?bye[=:]?{_POINTS})?"
)


@dataclass(frozen=True, slots=True)
class Rules:
    """As the organiser gives them."""

    name: str | None = None
    #: By their names. Those for teams alone order the teams, unless these have a list.
    tiebreaks: tuple[str, ...] = ()
    system: System | None = None
    time_control: TimeControl | None = None
    team_tiebreaks: tuple[str, ...] = ()
    scoring: PointSystem | None = None
    match_scoring: PointSystem | None = None
    prizes: PrizeList | None = None
    norm_event: NormEvent | None = None
    rating_scale: RatingScale | None = None


def parse_tiebreaks(text: str) -> tuple[str, ...]:
    """Return the names of the tie-breaks in a list of FIDE's codes or of names.

    >>> parse_tiebreaks("DE, Buchholz cut 1, ARO/C1")
    ('direct-encounter', 'buchholz-cut-1', 'average-rating-cut-1')
    """
    return names_of(re.split("[,;]", text))


def parse_team_tiebreaks(text: str) -> tuple[str, ...]:
    names = parse_tiebreaks(text)
    for tiebreak in map(Tiebreak.of, names):
        if tiebreak.whom == "players":
            raise InputError(f"{tiebreak.code} goes by ratings, and orders players, not teams.")
    return names


def parse_scoring(text: str) -> PointSystem | None:
    """Return the points for a win, a draw and a loss, and perhaps for an absence and a bye.

    >>> parse_scoring("3-1-0, bye 1")
    PointSystem(win=3.0, draw=1.0, loss=0.0, absence=0.0, pairing_bye=1.0)
    """
    if not text.strip():
        return None
    if found := _SCORING.fullmatch(re.sub(r"\s", "", text.lower()).replace("\u2013", "-")):
        win, draw, loss, absence, bye = (
            0.5 if each in ("½", "1/2") else float(each.replace(",", "."))
            for each in found.groups("0")
        )
        if win > draw >= loss >= absence:
            return PointSystem(win, draw, loss, absence, bye if found[5] else None)
    raise InputError(
        f"{quote(text)} is no scoring. Give the points for a win, a draw and a loss, as in 3-1-0."
    )


def scoring_text(scoring: PointSystem) -> str:
    """Return *scoring* as `parse_scoring` reads it."""
    bye = "" if scoring.pairing_bye is None else f", bye {scoring.pairing_bye:g}"
    return f"{scoring}{f'-{scoring.absence:g}' if scoring.absence else ''}{bye}"

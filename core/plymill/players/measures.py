"""What a profile measures. Each measure is one count divided by another, summed over games."""

from dataclasses import dataclass
from typing import Literal, get_args

from plymill.model.record import Motif, Phases
from plymill.wording.names import motif_name

Section = Literal["overall", "phases", "allowed", "missed", "clock", "chances", "theory"]
Unit = Literal["percent", "per_100_moves", "moves"]

#: Book moves are counted up to this many in a game.
BOOK_MOVES = 20
#: The least share of the starting time that is left in each band of the clock.
CLOCK_BANDS = {"over_half": 1 / 2, "over_quarter": 1 / 4, "over_tenth": 1 / 10, "under_tenth": 0}

_MATES = {motif for motif in get_args(Motif) if "mate" in motif.lower()}


@dataclass(frozen=True, slots=True)
class Measure:
    #: Also the name of the count that is divided.
    key: str
    #: The name of the count that it is divided by.
    whole: str
    title: str
    section: Section
    unit: Unit = "per_100_moves"
    #: None where neither more nor less is better.
    is_more_better: bool | None = False
    #: What to do about it, for a measure that can be a finding.
    advice: str | None = None

    @property
    def scale(self) -> int:
        return BOOK_MOVES if self.unit == "moves" else 100


def tactic_of(motif: Motif | None) -> str:
    """Return what a tactic is counted as. Each kind of mate alone would be too rare to judge."""
    return "mate" if motif in _MATES else motif or "material"


TACTICS = {
    "mate": "mate",
    **{motif: motif_name(motif) for motif in get_args(Motif) if motif not in _MATES},
    "material": "other win of material",
}
_ALLOWED = {
    "mate": "Guard your king against mate",
    "hangingPiece": "Stop leaving pieces hanging",
    "fork": "Watch out for forks",
    "skewer": "Watch out for skewers",
    "discoveredAttack": "Watch out for discovered attacks",
    "trappedPiece": "Leave your pieces a way back",
    "pin": "Watch out for pins",
    "promotion": "Stop passed pawns in time",
    "material": "Count attackers and defenders",
}
_MISSED = {
    "mate": "Look for mates",
    "hangingPiece": "Take the pieces that are left hanging",
    "fork": "Look for forks",
    "skewer": "Look for skewers",
    "discoveredAttack": "Look for discovered attacks",
    "trappedPiece": "Look for pieces to trap",
    "pin": "Make use of pins",
    "promotion": "Push your passed pawns",
    "material": "Look for captures that win material",
}
_PHASES = {
    "opening": "Play the opening more soundly",
    "middlegame": "Work on your middlegame",
    "endgame": "Practise endgames",
}
_BANDS = ("over half", "a quarter to half", "a tenth to a quarter", "under a tenth")


def _share(
    key: str, whole: str, title: str, section: Section, advice: str | None = None
) -> Measure:
    return Measure(key, whole, title, section, "percent", True, advice)


def _tactics(section: Section, advice: dict[str, str]) -> list[Measure]:
    return [
        Measure(f"{section}.{key}", "explained", name.capitalize(), section, advice=advice.get(key))
        for key, name in TACTICS.items()
    ]


_ALL = (
    _share("score", "finished", "Score", "overall"),
    _share("accuracy", "games", "Accuracy", "overall"),
    Measure("errors", "moves", "Errors", "overall"),
    *(
        _share(f"accuracy.{phase}", f"games.{phase}", f"Accuracy in the {phase}", "phases")
        for phase in Phases.model_fields
    ),
    *(
        Measure(f"errors.{phase}", f"moves.{phase}", f"Errors in the {phase}", "phases", advice=to)
        for phase, to in _PHASES.items()
    ),
    *_tactics("allowed", _ALLOWED),
    *_tactics("missed", _MISSED),
    *(
        Measure(f"errors.{band}", f"moves.{band}", f"Errors with {left} left", "clock")
        for band, left in zip(CLOCK_BANDS, _BANDS, strict=True)
    ),
    Measure(
        "hasty", "timed", "Hasty errors", "clock", advice="Slow down while you have time to spare"
    ),
    Measure(
        "short_of_time",
        "timed",
        "Errors in time trouble",
        "clock",
        advice="Keep more time for the end",
    ),
    Measure("flagged", "terminated", "Games lost on time", "clock", "percent"),
    _share("converted", "winning", "Winning positions won", "chances", "Convert winning positions"),
    _share("saved", "losing", "Lost positions saved", "chances"),
    _share("punished", "offered", "Opponents' errors punished", "chances", "Punish errors"),
    Measure("book", "opened", "Book moves in a game", "theory", "moves", None),
    Measure("left_first", "left", "First to leave the book", "theory", "percent", None),
    Measure("errors.after_book", "moves.after_book", "Errors just after the book", "theory"),
)
MEASURES = {measure.key: measure for measure in _ALL}

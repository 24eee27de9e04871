"""What a profile measures. Each measure is one count divided by another, summed over games."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, get_args

from plymill.model.record import Motif, Phases, Tactic
from plymill.wording.names import motif_name

Section = Literal["overall", "phases", "allowed", "missed", "clock", "chances", "theory"]
Unit = Literal["percent", "per_100_moves", "moves"]

#: Book moves are counted up to this many in a game.
BOOK_MOVES = 20
#: The least share of the starting time that is left in each band of the clock.
CLOCK_BANDS = {"over_half": 1 / 2, "over_quarter": 1 / 4, "over_tenth": 1 / 10, "under_tenth": 0}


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
    #: What a finding calls it, where the title is clear only in its table.
    subject: str | None = None

    @property
    def scale(self) -> int:
        return BOOK_MOVES if self.unit == "moves" else 100


def tactic_of(tactic: Tactic) -> str | None:
    """Return the one of `TACTICS` that a line is counted as, if it has a point."""
    if tactic.mate:
        # Each kind of mate alone would be too rare to judge.
        return "mate"
    if tactic.point:
        return tactic.point.motif
    return "material" if tactic.gain > 1 else "pawn" if tactic.gain else None


TACTICS = {
    "mate": "mate",
    **{motif: motif_name(motif) for motif in get_args(Motif) if "mate" not in motif.lower()},
    "material": "other win of material",
    "pawn": "other win of a pawn",
}
#: For the tactics that are common enough to be a finding: how to speak of one, and what to do
#: about allowing it and about missing it.
_ADVICE = {
    "mate": ("a mate", "Guard your king against mate", "Look for mates"),
    "hangingPiece": (
        "the capture of a hanging piece",
        "Stop leaving pieces hanging",
        "Take the pieces that are left hanging",
    ),
    "fork": ("a fork", "Watch out for forks", "Look for forks"),
    "skewer": ("a skewer", "Watch out for skewers", "Look for skewers"),
    "discoveredAttack": (
        "a discovered attack",
        "Watch out for discovered attacks",
        "Look for discovered attacks",
    ),
    "trappedPiece": ("the trapping of a piece", "Leave pieces a way back", "Look for traps"),
    "pin": ("a win by a pin", "Watch out for pins", "Make use of pins"),
    "promotion": ("a promotion", "Stop passed pawns in time", "Push your passed pawns"),
    "material": (
        "a win of material with no named tactic",
        "Check every capture and threat before you move",
        "Look for captures and threats that win material",
    ),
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


def _tactics(section: Section, verb: str) -> Iterator[Measure]:
    for key, name in TACTICS.items():
        measure = Measure(f"{section}.{key}", "explained", name.capitalize(), section)
        if key in _ADVICE:
            what, if_allowed, if_missed = _ADVICE[key]
            advice = if_allowed if section == "allowed" else if_missed
            measure = replace(measure, advice=advice, subject=f"Errors that {verb} {what}")
        yield measure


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
    *_tactics("allowed", "allow"),
    *_tactics("missed", "miss"),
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

"""What an event's regulations say and its PGN does not. What is not told is inferred."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from plymill.events.choices import System, Tiebreak
from plymill.events.pairings import Pairing
from plymill.events.teams import Match
from plymill.model.errors import InputError
from plymill.model.text import quote
from plymill.ratings.fide import TimeControl

# Of all the pairs. A round robin may lack some games, and a Swiss never comes near.
LEAST_SHARE_MET = 0.9
# Where there are rounds enough for all to meet, a withdrawal may leave this share.
LEAST_SHARE_MET_IN_FULL_ROUNDS = 2 / 3

TEAM_TIEBREAKS = (Tiebreak.OLYMPIAD, Tiebreak.GAME_POINTS)
_DEFAULTS = {
    System.SWISS: (Tiebreak.BUCHHOLZ_CUT_1, Tiebreak.BUCHHOLZ, Tiebreak.SONNEBORN_BERGER),
    System.ROUND_ROBIN: (Tiebreak.SONNEBORN_BERGER,),
}
_TEAM_DEFAULTS = {System.SWISS: TEAM_TIEBREAKS, System.ROUND_ROBIN: TEAM_TIEBREAKS[::-1]}
#: FIDE's codes, which head the columns and serve as names too.
CODES = {
    Tiebreak.BUCHHOLZ_CUT_1: "BH-C1",
    Tiebreak.BUCHHOLZ: "BH",
    Tiebreak.SONNEBORN_BERGER: "SB",
    Tiebreak.DIRECT_ENCOUNTER: "DE",
    Tiebreak.WINS: "WIN",
    Tiebreak.GAMES_WON: "WON",
    Tiebreak.OLYMPIAD: "OSB",
    Tiebreak.GAME_POINTS: "GP",
}


@dataclass(frozen=True, slots=True)
class Rules:
    """As the organiser gives them."""

    name: str | None = None
    tiebreaks: tuple[Tiebreak, ...] = ()
    system: System | None = None
    time_control: TimeControl | None = None

    def player_tiebreaks(self, system: System) -> tuple[Tiebreak, ...]:
        chosen = tuple(each for each in self.tiebreaks if each not in TEAM_TIEBREAKS)
        return chosen or _DEFAULTS[system]

    def team_tiebreaks(self, system: System) -> tuple[Tiebreak, ...]:
        chosen = tuple(each for each in self.tiebreaks if each in TEAM_TIEBREAKS)
        return chosen or _TEAM_DEFAULTS[system]


def parse_tiebreaks(text: str) -> tuple[Tiebreak, ...]:
    """Return the tie-breaks in a list of their names or codes.

    >>> [str(each) for each in parse_tiebreaks("DE, Buchholz cut 1")]
    ['direct-encounter', 'buchholz-cut-1']
    """
    known = {_letters(name): each for each, code in CODES.items() for name in (each, code)}
    names = [name for name in re.split("[,;]", text) if name.strip()]
    for name in names:
        if _letters(name) not in known:
            raise InputError(f"{quote(name)} is no tie-break. Choose among {', '.join(Tiebreak)}.")
    return tuple(dict.fromkeys(known[_letters(name)] for name in names))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def infer_system(pairings: Sequence[Pairing], matches: Sequence[Match]) -> System:
    meetings: set[tuple[frozenset[object], int | None]] = {
        (frozenset(match.teams), match.round) for match in matches
    } or {
        (frozenset(each.players), each.round)
        for each in pairings
        if each.white and each.black and each.kind != "void"
    }
    pairs = Counter(pair for pair, _ in meetings)
    field, cycles = len(frozenset().union(*pairs)), median_low(pairs.values() or [1])
    has_full_rounds = len({round for _, round in meetings}) >= cycles * (field - 1)
    share = LEAST_SHARE_MET_IN_FULL_ROUNDS if has_full_rounds else LEAST_SHARE_MET
    is_all_play_all = len(pairs) >= share * field * (field - 1) / 2
    return System.ROUND_ROBIN if is_all_play_all else System.SWISS

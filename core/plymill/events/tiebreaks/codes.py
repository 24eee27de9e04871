"""The tie-breaks, by FIDE's codes and by plymill's names, with their modifiers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from plymill.model.errors import InputError
from plymill.model.text import quote

MAX_TIEBREAKS = 40
Score = Literal["MP", "GP"]
Whom = Literal["players", "teams", "both"]


class Base(NamedTuple):
    #: As JSON and CSV have it.
    name: str
    words: str
    whom: Whom
    decimals: int
    #: The letters of the modifiers that it takes, and G if it may count a team's game points.
    modifiers: str = ""


# fmt: off
BASES = {
    "DE": Base("direct-encounter", "direct encounter", "both", 1, "GP"),
    "BH": Base("buchholz", "Buchholz", "both", 1, "GCMP"),
    "FB": Base("fore-buchholz", "Fore Buchholz", "both", 1, "GCMP"),
    "AOB": Base("average-buchholz", "the opponents' mean Buchholz", "both", 2, "GFP"),
    "SB": Base("sonneborn-berger", "Sonneborn-Berger", "both", 2, "GCMP"),
    "KS": Base("koya", "Koya", "both", 1, "GL"),
    "PS": Base("progressive-score", "progressive score", "both", 1, "GC"),
    "WIN": Base("wins", "wins, played or not", "both", 0),
    "WON": Base("games-won", "games won at the board", "both", 0),
    "BPG": Base("black-games", "games with Black", "both", 0),
    "BWG": Base("black-wins", "wins with Black", "both", 0),
    "REP": Base("rounds-elected", "rounds that one chose to play", "both", 0),
    "STD": Base("standard-points", "points counted 1-½-0", "both", 1),
    "TPN": Base("start-number", "start number", "both", 0, "R"),
    "RTNG": Base("own-rating", "rating", "players", 0, "RU"),
    "ARO": Base("average-rating", "the opponents' mean rating", "players", 0, "CMU"),
    "TPR": Base("performance-rating", "performance", "players", 0, "U"),
    "PTP": Base("perfect-performance", "perfect performance", "players", 0, "U"),
    "APRO": Base("average-performance", "the opponents' mean performance", "players", 0, "U"),
    "APPO": Base(
        "average-perfect-performance", "the opponents' mean perfect performance", "players", 0, "U"
    ),
    "MP": Base("match-points", "match points", "teams", 0),
    "GP": Base("game-points", "game points", "teams", 1),
    "GPTS": Base("game-points-first", "game points", "teams", 1),
    "MPvGP": Base("second-score", "the second score", "teams", 1),
    "EMMSB": Base("emmsb", "opponents' match points times match points", "teams", 1, "CMP"),
    "EMGSB": Base("emgsb", "opponents' match points times game points", "teams", 1, "CMP"),
    "EGMSB": Base("egmsb", "opponents' game points times match points", "teams", 1, "CMP"),
    "EGGSB": Base("eggsb", "opponents' game points times game points", "teams", 2, "CMP"),
    "EDE": Base("ede", "extended direct encounter", "teams", 1, "P"),
    "EDEBT": Base("edebt", "extended direct encounter with BC and TBR", "teams", 1, "P"),
    "EDEBB": Base("edebb", "extended direct encounter with BC and BBE", "teams", 1, "P"),
    "EDET": Base("edet", "extended direct encounter with TBR", "teams", 1, "P"),
    "EDEB": Base("edeb", "extended direct encounter with BBE", "teams", 1, "P"),
    "BC": Base("board-count", "board count", "teams", 1),
    "TBR": Base("top-board-results", "top board results", "teams", 1),
    "BBE": Base("bottom-board-elimination", "bottom board elimination", "teams", 1),
    "SSSC": Base("schedule-strength", "score and schedule strength", "teams", 2, "FPK"),
    "OSB": Base("olympiad", "the Olympiad's Sonneborn-Berger", "teams", 1),
    "OMP": Base("olympiad-buchholz", "the Olympiad's sum of opponents' match points", "teams", 0),
}
# fmt: on
BY_RATING = ("RTNG", "ARO", "TPR", "PTP", "APRO", "APPO")
BY_BUCHHOLZ = ("BH", "FB", "AOB")
BY_ENCOUNTER = ("DE", "EDE", "EDEBT", "EDEBB", "EDET", "EDEB")

_ALIASES = {"GE": "REP", "SNO": "TPN", "RTG": "RTNG", "ESB": "EMGSB", "MPTS": "MP"}
_MODIFIER = re.compile(
    r"(?P<score>mp|gp)|(?:cut|c)(?P<cut>[1-9])|(?:median|m)(?P<median>[1-9])"
    r"|(?:limit|l)(?P<limit>(?:plus|minus)?[0-9]{1,2})|k(?P<divisor>[1-9][0-9]?)"
    r"|(?:unrated|u)(?P<unrated>[0-9]{1,4})|(?P<fore>fore|f)|(?P<played>played|p)"
    r"|(?P<reversed>reversed|r)|(?P<again>again)"
)


@dataclass(frozen=True, slots=True)
class Tiebreak:
    """One of `BASES` with its modifiers. Rules and reports hold its `name`."""

    base: str
    #: Which of a team's scores it counts, if not the one that decides.
    score: Score | None = None
    #: So many of the lowest terms are dropped, and for a median as many of the highest.
    cut: int = 0
    is_median: bool = False
    #: Koya's limit is moved by so many half points.
    limit: int = 0
    divisor: int | None = None
    #: The rating that the unrated count with.
    unrated: int | None = None
    is_fore: bool = False
    forfeits_as_played: bool = False
    is_reversed: bool = False
    #: Direct encounter may stand in a list twice, since the tied are fewer by then.
    is_again: bool = False

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(text: str) -> "Tiebreak":
        """Return the tie-break with this code or name.

        >>> Tiebreak.of("BH:GP/C1/P").name, Tiebreak.of("Koya limit minus 1").code
        ('buchholz-gp-cut-1-played', 'KS/L-1')
        """
        letters = _letters(re.sub(r"(?i)(?<=\Wl)[-\u2212](?=[0-9])", "minus", text[:100]))
        for spelling, base in _SPELLINGS:
            rest = letters.removeprefix(spelling)
            found = list(_MODIFIER.finditer(rest))
            if rest != letters and "".join(each[0] for each in found) == rest:
                return _modified(
                    base, {str(each.lastgroup): each[each.lastindex or 0] for each in found}, text
                )
        raise InputError(
            f"{quote(text)} is no tie-break. Choose among {', '.join(BASES)}, with modifiers as in "
            "BH-C1, or names such as buchholz-cut-1."
        )

    @property
    def name(self) -> str:
        return "-".join([BASES[self.base].name, *(name for _, name in self._modifiers())])

    @property
    def code(self) -> str:
        """As FIDE's Handbook writes it."""
        return re.sub("/(?=[CM])", "-", self.trf_code)

    @property
    def trf_code(self) -> str:
        return "".join([self.base, *(code for code, _ in self._modifiers())])

    @property
    def words(self) -> str:
        cut = f" {'median' if self.is_median else 'cut'} {self.cut}"
        parts = {
            cut: self.cut,
            f" on {'game' if self.score == 'GP' else 'match'} points": self.score,
            f" with its limit moved by {self.limit / 2:+g}": self.limit,
            f" with the unrated as {self.unrated}": self.unrated is not None,
            " with the last round as drawn": self.is_fore,
            " with forfeits as games": self.forfeits_as_played,
            " reversed": self.is_reversed,
            " again": self.is_again,
        }
        return BASES[self.base].words + "".join(part for part, holds in parts.items() if holds)

    @property
    def decimals(self) -> int:
        return BASES[self.base].decimals

    @property
    def whom(self) -> Whom:
        return "teams" if self.score else BASES[self.base].whom

    def _modifiers(self) -> Iterator[tuple[str, str]]:
        """Yield each as a code and as a name."""
        if self.score:
            yield f":{self.score}", self.score.lower()
        if self.cut:
            kind = "median" if self.is_median else "cut"
            yield f"/{kind[0].upper()}{self.cut}", f"{kind}-{self.cut}"
        if self.limit:
            sign = "plus" if self.limit > 0 else "minus"
            yield f"/L{self.limit:+}", f"limit-{sign}-{abs(self.limit)}"
        if self.divisor:
            yield f"/K{self.divisor}", f"k-{self.divisor}"
        if self.unrated is not None:
            yield f"/U{self.unrated}", f"unrated-{self.unrated}"
        flags = {
            "fore": self.is_fore,
            "played": self.forfeits_as_played,
            "reversed": self.is_reversed,
        }
        yield from ((f"/{name[0].upper()}", name) for name, is_set in flags.items() if is_set)
        if self.is_again:
            yield "", "again"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


_SPELLINGS = sorted(
    [
        *((_letters(each), code) for code, base in BASES.items() for each in (code, base.name)),
        *((_letters(alias), code) for alias, code in _ALIASES.items()),
    ],
    key=lambda each: -len(each[0]),
)


def _modified(base: str, given: dict[str, str], text: str) -> Tiebreak:
    letters = {"score": "G", "divisor": "K"}
    allowed = BASES[base].modifiers + "A" * (base in BY_ENCOUNTER)
    for modifier, value in given.items():
        is_usual_score = value == "mp" and BASES[base].whom == "both"
        if letters.get(modifier, modifier[0].upper()) not in allowed and not is_usual_score:
            raise InputError(f"{quote(text)} is no tie-break: {base} does not take that modifier.")
    if {"cut", "median"} <= given.keys():
        raise InputError(f"{quote(text)} is no tie-break: it has both a cut and a median.")
    scores: dict[str, Score] = {"mp": "MP", "gp": "GP"}
    return Tiebreak(
        base,
        score=scores.get(given.get("score", "")),
        cut=int(given.get("cut") or given.get("median", "0")),
        is_median="median" in given,
        limit=int(given.get("limit", "0").replace("plus", "").replace("minus", "-")),
        divisor=int(given["divisor"]) if "divisor" in given else None,
        unrated=int(given["unrated"]) if "unrated" in given else None,
        is_fore="fore" in given,
        forfeits_as_played="played" in given,
        is_reversed="reversed" in given,
        is_again="again" in given,
    )


def names_of(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the names of a list's tie-breaks, each once. Points come first without saying."""
    names: dict[str, None] = {}
    for place, text in enumerate(texts):
        if _letters(text) not in ("", "pts", "points"):
            tiebreak = Tiebreak.of(text)
            # Only at the head of a list does it say that game points decide.
            tiebreak = Tiebreak("GP") if place and tiebreak.base == "GPTS" else tiebreak
            is_again = tiebreak.name in names and tiebreak.base in BY_ENCOUNTER
            names[replace(tiebreak, is_again=True).name if is_again else tiebreak.name] = None
        if len(names) > MAX_TIEBREAKS:
            raise InputError(f"The list is past the limit of {MAX_TIEBREAKS} tie-breaks.")
    return tuple(names)


def order_in_words(names: Iterable[str]) -> str:
    """Return a list of tie-breaks for a sentence.

    >>> order_in_words(["buchholz-cut-1", "koya"])
    'Buchholz cut 1 (BH-C1), then Koya (KS)'
    """
    return ", then ".join(f"{each.words} ({each.code})" for each in map(Tiebreak.of, names))

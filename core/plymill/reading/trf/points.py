"""A TRF's scoring system: as a line states it, or else as the points column shows it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from plymill.model.game import Notice
from plymill.model.points import GAME_POINTS, PointSystem
from plymill.reading.trf.types import SHARES, OddPoints, Trf, TrfPairing, points_for

NUMBER = r"-?(?:[0-9]{1,4}(?:[.,][0-9]{1,2})?|[.,][0-9]{1,2})"
# As TRF26, JaVaFo and bbpPairings name them.
_FIELDS = {
    **dict.fromkeys(("W", "WW", "BW", "TW", "BBW"), "win"),
    **dict.fromkeys(("D", "WD", "BD", "TD", "BBD"), "draw"),
    **dict.fromkeys(("L", "WL", "BL", "TL", "BBL"), "loss"),
    **dict.fromkeys(("A", "Z", "ZPB", "BBZ"), "absence"),
    **dict.fromkeys(("P", "PAB", "BBU"), "pairing_bye"),
}
# TRF16 has no line for the scoring, so these are tried against its points column.
_USUAL = (GAME_POINTS, PointSystem(3, 1), PointSystem(2, 1), PointSystem(3, 2, 1))
LEAST_SHARE_EXPLAINED = 0.9


def decimal(text: str) -> float:
    return float(text.replace(",", "."))


def stated_scoring(lines: Iterable[str], usual: PointSystem) -> PointSystem:
    """Return the scoring that *lines* state.

    >>> stated_scoring([" W 3.0    D 1.0", "PAB=1"], GAME_POINTS)
    PointSystem(win=3.0, draw=1.0, loss=0.0, absence=0.0, pairing_bye=1.0)
    """
    pairs = re.findall(rf"\b([A-Z]{{1,3}})[ =]*({NUMBER})", " ".join(lines).upper())
    return replace(
        usual, **{_FIELDS[key]: decimal(value) for key, value in pairs if key in _FIELDS}
    )


def shown_scoring(trf: Trf) -> PointSystem:
    """Return the usual scoring that explains the points column best."""
    candidates = [*_USUAL, *(replace(each, pairing_bye=each.draw) for each in _USUAL)]
    misses = {each: len(list(wrong_totals(replace(trf, scoring=each)))) for each in candidates}
    best = min(misses, key=misses.__getitem__)
    return best if misses[best] <= (1 - LEAST_SHARE_EXPLAINED) * len(trf.players) else GAME_POINTS


def wrong_totals(trf: Trf) -> Iterator[Notice]:
    """Yield a notice for each player whose stated points are not the sum of their rounds."""
    last = trf.paired_rounds
    totals = _totals(trf.pairings, trf.scoring)
    # Programs differ on whether a bye counts before its round is played.
    running = min((each.round for each in trf.pairings if each.white_result == "*"), default=99)
    earlier = [
        _totals([each for each in trf.pairings if each.round <= round], trf.scoring)
        for round in {last, min(last, running - 1)}
    ]
    excused = {number for each in trf.odd_points for number in each.numbers}
    for player in trf.players:
        sums = [each[player.number] for each in (totals, *earlier)]
        if player.points is None or player.number in excused:
            continue
        if all(abs(each - player.points) > 0.06 for each in sums):
            yield Notice(
                "trf_points",
                f"The points column gives {player.name} {player.points:g}, but the rounds add up "
                f"to {sums[0]:g}.",
            )


def _totals(pairings: Sequence[TrfPairing], scoring: PointSystem) -> defaultdict[int, float]:
    worth = {code: points_for(code, scoring) for code in SHARES}
    totals: defaultdict[int, float] = defaultdict(float)
    for each in pairings:
        totals[each.white] += worth[each.white_result]
        if each.black and each.black_result:
            totals[each.black] += worth[each.black_result]
    return totals


def read_odd_points(text: str) -> OddPoints | None:
    """Read what follows 299: a result, match points, points, a round and start numbers."""
    points = r"[+-]?[0-9]{0,4}[.,][0-9]{1,2}"
    pattern = rf"([WDLFHZ+-] )? *(?:({points}) +)?({points})((?: +[0-9]{{1,4}})*)"
    if not (found := re.fullmatch(pattern, text.strip().upper())):
        return None
    round, *numbers = map(int, found[4].split() or ["0"])
    return OddPoints(
        result=next((code for code in SHARES if f"{code} " == found[1]), None),
        match_points=decimal(found[2]) if found[2] else None,
        points=decimal(found[3]),
        round=round or None,
        numbers=tuple(filter(None, numbers)),
    )

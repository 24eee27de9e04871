"""Which system a section is played in: as given, as its files say, or as its pairings show."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low

from plymill.events.choices import System
from plymill.events.entries import MAX_ROUND, usual_tag
from plymill.events.section import Section
from plymill.events.systems.knock_out import is_knock_out
from plymill.events.systems.meetings import Meeting
from plymill.events.systems.round_robin import follows_berger, rounds_of_a_cycle

# Of all the pairs. A round robin may lack some games, and a Swiss never comes near.
LEAST_SHARE_MET = 0.9
# Where there are rounds enough for all to meet, a withdrawal may leave this share.
LEAST_SHARE_MET_IN_FULL_ROUNDS = 2 / 3
# A smaller field may play a Swiss with as many rounds as a round robin.
LEAST_FIELD_FOR_ROUNDS_TO_TELL = 8

_KNOCK_OUT = re.compile(r"(?i)\bk\.o\b|\bko\b|knock.?out|world cup")
_ROUND_ROBIN = re.compile(r"(?i)round.?robin|all.play.all")
_BY_PAIRINGS = "going by its pairings"


def planned_rounds(section: Section) -> int | None:
    if section.trf:
        return section.trf.planned_rounds
    tag = usual_tag((each.entry for each in section.entered if each.entry), "EventRounds") or ""
    return int(tag) if re.fullmatch("[0-9]{1,2}", tag) and 0 < int(tag) <= MAX_ROUND else None


def infer_system(section: Section, meetings: Sequence[Meeting], name: str) -> tuple[System, str]:
    """Return the system, and in words what it is taken from."""
    if section.trf and section.trf.system:
        return System(section.trf.system), "as the TRF says"
    # ChessBase's tag, whose "tourn" is a round robin or else was never set.
    kind = usual_tag((each.entry for each in section.entered if each.entry), "EventType") or ""
    if "swiss" in kind.lower():
        return System.SWISS, "as its tags say"
    if is_knock_out(meetings, is_named_one=bool(_KNOCK_OUT.search(f"{kind} {name}"))):
        return System.KNOCK_OUT, _BY_PAIRINGS
    if _have_all_met(meetings):
        return System.ROUND_ROBIN, _BY_PAIRINGS
    if _ROUND_ROBIN.search(f"{kind} {name}"):
        return System.ROUND_ROBIN, "going by its name or tags"
    field = len({side for each in meetings for side in each.sides})
    if section.planned_rounds and section.planned_rounds % rounds_of_a_cycle(field) == 0:
        is_single = section.planned_rounds == rounds_of_a_cycle(field)
        if "tourn" in kind.lower() or (is_single and field >= LEAST_FIELD_FOR_ROUNDS_TO_TELL):
            return System.ROUND_ROBIN, "going by its number of rounds"
    if follows_berger(meetings):
        return System.ROUND_ROBIN, "as its pairings follow Berger's tables"
    return System.SWISS, _BY_PAIRINGS


def _have_all_met(meetings: Sequence[Meeting]) -> bool:
    met = {(frozenset(each.sides), each.round) for each in meetings}
    pairs = Counter(pair for pair, _ in met)
    field, cycles = len(frozenset().union(*pairs)), median_low(pairs.values() or [1])
    has_full_rounds = len({round for _, round in met}) >= cycles * (field - 1)
    share = LEAST_SHARE_MET_IN_FULL_ROUNDS if has_full_rounds else LEAST_SHARE_MET
    return len(pairs) >= share * field * (field - 1) / 2

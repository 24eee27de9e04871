import io
import random
from collections import Counter

import pytest

from plymill.events.choices import Replace
from plymill.events.merging import merged
from plymill.events.versions import Version
from plymill.reading.limits import Limits
from plymill.reading.read import read_games
from tests.events.building import game, games
from tests.events.sending import ROWS, any_file, version, whole

ROUND_1, ROUND_2 = whole(0, 1, 2), whole(3, 4, 5)


def read(pgn):
    return [Version.of(each) for each in read_games(io.BytesIO(pgn.encode()), Limits())]


def merge(*files, replaced="auto"):
    return merged(read(files[0]), [*map(read, files[1:])], Replace(replaced))


def told(found):
    return [
        f"{each.entry.round} {each.entry.tags['White']} {each.entry.tags['Black']} "
        f"{each.result} {each.entry.plies}"
        for each in found.games
    ]


@pytest.mark.parametrize(
    ("old", "new", "stands"),
    [
        (version(0, round=None), version(0), "1 Ann Dan 1-0 16"),
        (version(0), version(0, round=None, result="0-1"), "1 Ann Dan 0-1 16"),
        (version(0, round="2"), version(0), "1 Ann Dan 1-0 16"),
        (version(0, round="1.4"), version(0, round="1.2"), "1 Ann Dan 1-0 16"),
        (version(0), version(0, plies=0, result="0-1"), "1 Ann Dan 0-1 16"),
        (version(0, plies=0), version(0, result="*"), "1 Ann Dan 1-0 16"),
        (version(0, plies=6, result="*", round=None), version(0), "1 Ann Dan 1-0 16"),
        (version(0), version(0, plies=15), "1 Ann Dan 1-0 15"),
        (version(0), version(0, black="Daniel"), "1 Ann Daniel 1-0 16"),
        (version(0), version(0, white="Dan", black="Ann"), "1 Dan Ann 1-0 16"),
        (version(0), version(1, white="Ann", black="Dan"), "1 Ann Dan 0-1 16"),
        (version(0, plies=0, result="*"), version(0, black="Bob"), "1 Ann Bob 1-0 16"),
        (version(0, plies=0, black="bye"), version(0), "1 Ann Dan 1-0 16"),
        (version(0) + version(0, result="0-1"), version(0, plies=0), "1 Ann Dan 1-0 16"),
    ],
    ids=[
        "the round filled in",
        "the round left out",
        "the round corrected",
        "another board",
        "a result without moves",
        "moves without a result",
        "played on",
        "a false last move struck",
        "a name",
        "the colours",
        "other moves",
        "paired anew",
        "a bye paired after all",
        "a game that one file had twice",
    ],
)
def test_a_game_replaces_itself_however_often_it_is_sent(old, new, stands):
    for sendings in (1, 2):
        found = merge(old, *[new] * sendings)

        assert (told(found), found.conflicts) == ([stands], [])


@pytest.mark.parametrize(
    "behind",
    [
        whole(0, 1, 2, plies=6, result="*"),
        whole(0, 1, 2, plies=6),
        whole(0, 1, 2, plies=0, result="*"),
        whole(0, 1, 2, result="*"),
        ROUND_1.replace("\n\n", "\n\nKe5 ", 1),
    ],
    ids=["a snapshot", "cut short", "its pairings", "before its result", "unreadable"],
)
@pytest.mark.parametrize("replaced", ["auto", "rounds"])
def test_a_finished_game_is_not_replaced_by_its_own_beginning(behind, replaced):
    found = merge(ROUND_1, behind, replaced=replaced)

    assert told(found) == told(merge(ROUND_1))
    assert (found.held_back[0].would_replace, found.conflicts) == (
        ("Ann - Dan (1-0, 8 moves)",),
        [],
    )


def test_a_round_under_another_rounds_number_is_held_back_whole_until_it_is_settled():
    mistagged = whole(3, 4, 5, round="1") + game(1, "Gus", "Hal", "1-0")

    found = merge(ROUND_1, mistagged)

    assert told(found) == told(merge(ROUND_1))
    assert found.conflicts[0].message == (
        "Held back Bob - Ann (1/2-1/2, 8 moves), as it would replace Eve - Bob (0-1, 8 moves) "
        "and Ann - Dan (1-0, 8 moves)."
    )
    assert len(merge(ROUND_1, mistagged, mistagged).conflicts) == 4
    assert merge(ROUND_1, mistagged, ROUND_2).conflicts == []
    assert merge(ROUND_1, mistagged, ROUND_1).conflicts == []


def test_a_round_moves_whole_to_another_number_unless_that_is_taken():
    assert told(merge(whole(0, 1, 2, round="2"), ROUND_1)) == told(merge(ROUND_1))

    found = merge(ROUND_1 + ROUND_2, whole(3, 4, 5, round="1"))

    assert (told(found), len(found.conflicts)) == (told(merge(ROUND_1 + ROUND_2)), 3)


@pytest.mark.parametrize(
    ("replaced", "stand"),
    [
        ("players", "2 Bob Ann, 2 Dan Cat, 2 Fay Eve, 1 Cat Fay, 1 Ann Bob"),
        ("rounds", "2 Bob Ann, 2 Dan Cat, 2 Fay Eve, 1 Ann Bob"),
        ("all", "1 Ann Bob"),
    ],
)
def test_on_the_organisers_word_games_go(replaced, stand):
    found = merge(ROUND_2 + ROUND_1, games("1 Ann Bob 1-0"), replaced=replaced)

    assert ", ".join(each.rsplit(" ", 2)[0] for each in told(found)) == stand


def test_on_the_organisers_word_a_game_loses_its_moves():
    assert told(merge(version(0), version(0, plies=0), replaced="games")) == ["1 Ann Dan 1-0 0"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (games("1.1 Ann Bob 1-0"), games("1.2 Bob Ann 1-0")),
        (games("1.1 Ann Bob 1-0"), games("1.3 Ann Bob *F")),
        (games("? Ann Bob 1-0F"), games("? Bob Ann 1-0F")),
        tuple(game("?", "Ann", "Bob", "1-0", "", Date=f"2026.05.0{day}") for day in (1, 8)),
        (games("1 Ann Bob 1-0"), game(1, "Bob", "Ann", "1-0", "1. d4 d5")),
        (games("1 Ann Bob 1-0"), game(1, "Bob", "Ann", "*", "")),
        (version(2), version(2, round="3")),
        (version(0), version(3, round="1", Event="Club Open, play-off")),
    ],
    ids=range(8),
)
def test_the_next_game_of_a_match_or_a_play_off_replaces_none(old, new):
    assert len(merge(old, new, new).games) == 2


def test_in_a_match_under_one_round_tag_a_correction_finds_its_own_game():
    match = version(0, Date="2026.05.01") + version(1, white="Dan", black="Ann")
    match += version(2, white="Ann", black="Dan", Date="2026.05.03")

    found = merge(match, version(0, plies=0, result="0-1", Date="2026.05.01"))

    assert told(found) == ["1 Ann Dan 0-1 16", "1 Dan Ann 0-1 16", "1 Ann Dan 1/2-1/2 16"]


def test_a_bare_result_with_the_other_colours_waits_for_the_organiser():
    reversed_result = version(0, plies=0, white="Dan", black="Ann")

    assert len(merge(version(0), reversed_result).conflicts) == 1
    assert len(merge(version(0), version(0, plies=0) + reversed_result).games) == 2


def test_a_corrected_result_is_judged_against_the_board_anew():
    mated = game(1, "Ann", "Bob", "1-0", "1. f3 e5 2. g4 Qh4#")

    [corrected] = merge(mated, games("1 Ann Bob 0-1F")).games

    assert (read(mated)[0].entry.warnings != (), corrected.entry.warnings) == (True, ())


@pytest.mark.parametrize("seed", range(40))
def test_in_whatever_order_files_come_no_game_is_doubled_or_shortened(seed):
    dice, event, lengths = random.Random(seed), [], {}
    for _ in range(8):
        file = read(any_file(dice))
        event = merged(event, [file]).games

        assert merged(event, [file]).games == event
        pairings = Counter(
            (each.entry.round, *map(each.entry.tags.get, ("White", "Black"))) for each in event
        )
        assert max(pairings.values()) == 1
        for _, white, black, _ in ROWS:
            own = [
                each
                for each in event
                if (each.entry.tags["White"], each.entry.tags["Black"]) == (white, black)
            ]
            longest = max((each.entry.plies for each in own if each.is_finished), default=0)
            assert longest >= lengths.get((white, black), 0)
            lengths[white, black] = longest

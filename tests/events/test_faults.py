import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plymill.events.choices import EventFormat, TableName
from plymill.render.event.formats import render_event
from tests.events.building import SIGNAL, SWISS, by_name, faults, game, games, report_of
from tests.support import OPERA


def test_a_sound_event_has_no_faults():
    assert report_of(games(SWISS)).faults == ()


@pytest.mark.parametrize(
    ("code", "severity", "extra"),
    [
        ("illegal_move", "warning", game("4.2", "Ann", "Cat", "1-0", "1. e4 e4")),
        ("missing_result", "error", game("4.2", "Ann", "Cat", "*")),
        ("missing_result", "error", game("4.2", "Ann", "Cat", "*", Result="adjourned")),
        ("forfeit", "note", game("4.2", "Ann", "Cat", "1-0", "1. d4")),
        ("missing_player", "error", game("4.2", "Ann", "?", "1-0")),
        ("same_player", "error", game("4.2", "Ann", "Ann", "1-0")),
        ("conflicting_ratings", "warning", game("4.2", "Ann", "Cat", "1-0", WhiteElo=2040)),
        ("missing_rating", "note", game("4.2", "Annabel", "Cat", "1-0")),
        ("result_signal", "note", game("4.2", "Ann", "Cat", "1/2-1/2", SIGNAL)),
        ("twice_in_round", "error", games("4.1 Ann Fay 1-0\n4.2 Ann Cat 1-0")),
        ("duplicate", "note", games("4.2 Ann Cat *\n4.2 Ann Cat 0-1")),
        ("duplicate", "note", games("4.2 Ann Cat 1-0F\n4.2 Ann Cat 1-0")),
        ("duplicate", "warning", game(4.2, "Ann", "Cat", "1-0", SIGNAL) + games("4.2 Ann Cat 1-0")),
        ("duplicate", "error", games("4.2 Ann Cat 1-0\n4.2 Ann Cat 0-1")),
    ],
)
def test_a_fault_has_its_round_board_and_players(code, severity, extra):
    (fault,) = faults(report_of(games(SWISS) + extra), code)

    assert (fault.severity, fault.round, fault.board) == (severity, 4, "2")
    assert fault.players[0].startswith("Ann")


def test_errors_come_first():
    report = report_of(games("1 Ann bye 1-0\n1 Bob Cat 1-0\n2 Ann Bob *"))

    assert [fault.severity for fault in report.faults] == ["error", "note"]


def test_of_two_entries_of_a_game_the_later_counts():
    report = report_of(games(f"{SWISS}1 Ann Dan 0-1"))

    assert (by_name(report)["Ann"].points, by_name(report)["Ann"].games) == (1.5, 3)


def test_two_games_of_a_knock_out_round_both_count():
    pgn = game("1.1", "Ann", "Bob", "1-0") + game("1.3", "Ann", "Bob", "1-0", "1. d4 d5")

    assert by_name(report_of(pgn))["Ann"].points == 2
    assert faults(report_of(pgn), "twice_in_round") == []


DRAW = "1/2-1/2"


@pytest.mark.parametrize(
    "pgn",
    [
        game("1.1", "Ann", "Bob", DRAW) + game("1.2", "Bob", "Ann", DRAW),
        game("?", "Ann", "Bob", DRAW, Date="2026.05.01")
        + game("?", "Ann", "Bob", DRAW, Date="2026.05.03"),
        game(1, "Ann", "Bob", "1-0", Date="2026.05.01")
        + game(1, "Ann", "Bob", "0-1", "1. d4 d5", Date="2026.05.03"),
    ],
    ids=["a draw with the other colours", "a draw on another day", "a match in one round"],
)
def test_a_second_game_of_two_players_is_no_duplicate(pgn):
    assert by_name(report_of(pgn))["Ann"].games == 2


def test_a_rematch_within_a_round_is_an_error_where_nobody_else_has_one():
    report = report_of(games(SWISS) + game("1.1", "Ann", "Dan", "1-0", "1. d4 d5"))

    assert {fault.severity for fault in faults(report, "twice_in_round")} == {"error"}


def test_an_event_without_rounds_says_what_cannot_be_checked():
    (fault,) = report_of(games("? Ann Bob 1-0\n? Bob Cat 1-0\n? Cat Ann 1-0")).faults

    assert fault.code == "missing_round"


def test_a_number_that_is_skipped_among_the_byes_is_no_missing_board():
    assert faults(report_of(games("1.1 Ann Bob 1-0\n1.3 Cat bye 1-0")), "missing_board") == []


@pytest.mark.parametrize(("days", "odd"), [("112", [2]), ("123", [])])
def test_a_date_is_odd_only_where_most_of_the_round_has_another(days, odd):
    pairs = [("Ann", "Bob"), ("Cat", "Dan"), ("Eve", "Fay")]
    pgn = "".join(
        game(1, *pair, "1-0", Date=f"2026.05.0{day}") for pair, day in zip(pairs, days, strict=True)
    )

    assert [fault.game for fault in faults(report_of(pgn), "odd_date")] == odd


def test_a_signal_is_found_under_the_result_that_an_override_gives():
    pgn = game(1, "Ann", "Bob", "*", SIGNAL)

    assert faults(report_of(pgn), "result_signal") == []
    assert faults(report_of(pgn, "player,round,result\nAnn,1,draw"), "result_signal")
    # Black's win is told on the dark squares.
    assert faults(report_of(pgn, "player,round,result\nAnn,1,loss"), "result_signal") == []


def test_an_empty_board_is_no_player_but_an_unknown_one_with_moves_is():
    empty = game(1, "Ann", "N.N.", "1-0", "") + game(1, "Bob", "N.N.", "1-0", "")
    report = report_of(empty + game(1, "Cat", "NN", "1-0"))

    assert [each.kind for each in report.games] == ["bye", "bye", "played"]


def test_the_same_moves_under_two_pairings_keep_both_results():
    report = report_of(game(1, "Ann", "Bob", "1-0", OPERA) + game(1, "Cat", "Dan", "1-0", OPERA))

    assert [fault.game for fault in faults(report, "same_moves")] == [0, 1]
    assert [(each.kind, each.is_copy) for each in report.games] == [("played", True)] * 2


def test_players_merge_by_fide_id_and_then_by_exact_name():
    pgn = game(1, "Lee, Ann", "Bob", "1-0", WhiteFideId=7) + game(2, "Lee, Ann", "Cat", "1-0")
    report = report_of(pgn + game(3, "Ann Lee", "Dan", "1-0", WhiteFideId=7))

    assert (report.players[0].name, report.players[0].points) == ("Lee, Ann", 3)
    assert [fault.round for fault in faults(report, "conflicting_names")] == [3]


@pytest.mark.parametrize("other", ["Jörg Müller", "Muller, Jorg", "Müller, J.", "Müler, Jörg"])
def test_near_names_are_suggested_and_merged_only_by_an_override(other):
    pgn = game(1, "Müller, Jörg", "Bob", "1-0") + game(2, other, "Cat", "1-0")

    assert len(faults(report_of(pgn), "similar_names")) == 1
    assert len(report_of(pgn).players) == 4
    merged = report_of(pgn, f"player;new_name\n{other};Müller, Jörg")
    assert (merged.players[0].points, faults(merged, "similar_names")) == (2, [])


def test_one_name_under_two_fide_ids_is_pointed_out():
    pgn = game(1, "Ann", "Bob", "1-0", WhiteFideId=71) + game(
        2, "Ann", "Cat", "1-0", WhiteFideId=17
    )

    (fault,) = faults(report_of(pgn), "similar_names")
    assert "correct the id" in fault.message


def test_brothers_who_play_in_one_round_are_not_taken_for_one():
    pgn = game(1, "Lee, Tim", "Bob", "1-0") + game(1, "Lee, Tom", "Cat", "1-0")

    assert faults(report_of(pgn), "similar_names") == []


def test_gaps_in_rounds_boards_and_a_players_games_are_listed():
    lines = "1.1 Ann Bob 1-0\n1.3 Cat Dan 1-0\n3.1 Ann Cat 1-0\n4.1 Bob Ann 1-0"
    report = report_of(games(lines), system="swiss")

    assert [fault.round for fault in faults(report, "missing_round")] == [2]
    assert [(fault.round, fault.board) for fault in faults(report, "missing_board")] == [(1, "2")]
    assert [fault.players for fault in faults(report, "absence")] == [("Bob",)]
    assert [fault.players for fault in faults(report, "withdrawal")] == [("Dan",), ("Cat",)]


def test_a_round_robin_lists_the_pairs_that_have_not_met():
    report = report_of(games("1 Ann Bob 1-0\n2 Bob Cat 1-0\n3 Bob bye 0-1"), system="round-robin")

    assert [fault.players for fault in faults(report, "missing_game")] == [("Ann", "Cat")]


NAMES = st.sampled_from(["Ann", "Bob", "Cat", "New", "bye", "?"])
TEAMS = st.sampled_from(["North", "South", ""])
GAMES = st.builds(
    game,
    st.sampled_from(["1", "1.2", "2", "5", "?", "1000"]),
    NAMES,
    NAMES,
    st.sampled_from(["1-0", "0-1", "1/2-1/2", "1/2-0", "*"]),
    st.sampled_from(["", "1. e4", "1. e4 e5", "1. e5"]),
    WhiteFideId=st.sampled_from(["", "0", "1", "2"]),
    WhiteTeam=TEAMS,
    BlackTeam=TEAMS,
)
RULINGS = st.sampled_from(["win", "half bye", "void", "forfeit loss", "0-1", ""])
ROWS = st.tuples(
    NAMES | st.just("North"),
    NAMES | st.just(""),
    st.sampled_from("125"),
    RULINGS,
    NAMES | st.just(""),
)


@settings(max_examples=120)
@given(
    st.lists(GAMES, min_size=1, max_size=8),
    st.lists(ROWS, max_size=3),
    st.sampled_from([None, "swiss"]),
)
def test_any_jumble_of_games_and_overrides_gives_a_report_that_adds_up(pgn, rows, system):
    overrides = "\n".join(["player,new_name,round,result,opponent", *map(",".join, rows)])
    report = report_of("".join(pgn), overrides, "de,bh-c1,sb,won", system=system)

    played = sum(each.kind == "played" for each in report.games)
    outings = [outing for player in report.players for outing in player.rounds]
    assert sum(each.points for each in outings if each.kind == "played") == played
    assert sum(player.games for player in report.players) == 2 * played
    assert b"Standings" in render_event(report, EventFormat.TABLE, list(TableName))


def test_a_provisional_rating_is_the_same_rating():
    first = game("1.1", "Uma", "Vic", "1-0", WhiteElo="1500?", BlackElo="1600?")
    report = report_of(first + game("2.1", "Vic", "Uma", "1-0", WhiteElo="1600"))

    assert {player.name: player.rating for player in report.players} == {"Uma": 1500, "Vic": 1600}
    assert not [fault for fault in report.faults if "rating" in fault.code]

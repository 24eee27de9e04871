"""What a new user types and clicks, in Chromium."""

import re

import chess
from playwright.sync_api import expect

from tests.api.pages.using import (
    FOOLS_MATE,
    analysed,
    api,
    choose_file,
    column,
    csv_rows,
    download,
    follow,
    game,
    log_in,
    press,
    send,
    wait_until_done,
    white_players,
)
from tests.support import OPERA

SCHOLARS_MATE = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0"


def test_what_has_been_sent_or_removed_is_not_sent_with_the_next_game(page):
    choose_file(page, game("Ann", "Bob") + game("Cat", "Dan"))
    send(page, depth=1)
    page.go_back()
    expect(page.locator("input[type=file]")).to_have_js_property("value", "")
    expect(page.get_by_label("Depth")).to_be_empty()
    page.reload()
    choose_file(page, game("Eve", "Fay"))
    press(page, "Remove")

    page.get_by_label("Or paste a game").fill(FOOLS_MATE)
    send(page, depth=1)

    sent = api(page, "GET", "batches")["batches"]
    assert [(each["name"], each["games"]["total"]) for each in sent] == [
        ("Pasted games", 1),
        ("games.pgn", 2),
    ]
    page.go_back()
    expect(page.get_by_label("Or paste a game")).to_be_empty()


def test_a_faulty_field_that_is_folded_away_is_opened_with_the_cause(page):
    for path, field, button, limit in (
        ("/", "Depth", "Analyse", 8),
        ("/events", "Depth", "Check the event", 8),
        ("/elo", "Highest rating", "Calculate", 4000),
    ):
        page.goto(path)
        page.locator("summary").click()
        page.get_by_label(field).fill("9999")
        page.locator("summary").click()

        press(page, button)

        expect(page.get_by_label(field)).to_be_focused()
        expect(page.locator("output")).to_have_text(re.compile(f"^{field}: .*{limit}"))


def test_a_players_worst_game_comes_first_whichever_side_they_had(page):
    games = [("Tal", "Ann", SCHOLARS_MATE), ("Talbot", "Tal"), ("Tal", "Cat")]
    games.append(("Dan", "Tal", SCHOLARS_MATE))
    page.goto(analysed(page, "batches", "".join(game(*each) for each in games)))
    page.get_by_label("Player or opening").fill("tal")
    press(page, "Filter")

    follow(page, re.compile("Player.s accuracy"))

    figures = list(map(float, page.locator("td.number.own").all_inner_texts()))
    assert (len(figures), figures) == (4, sorted(figures))
    # Tal lost one game with each colour.
    results = page.locator("#games td.whole").all_inner_texts()
    assert {*zip(white_players(page).all_inner_texts()[:2], results, strict=False)} == {
        ("Tal", "0\N{EN DASH}1"),
        ("Dan", "1\N{EN DASH}0"),
    }


def test_a_players_blunders_leave_out_the_opponents(page):
    games = [("Tal", "Ann", SCHOLARS_MATE), ("Bob", "Tal"), ("Cat", "Tal", SCHOLARS_MATE)]
    page.goto(analysed(page, "batches", "".join(game(*each) for each in games)) + "?find=tal")

    follow(page, re.compile("Player.s blunders"))

    expect(white_players(page)).to_have_text(["Cat", "Tal", "Bob"])
    place = page.locator("#games th").all_text_contents().index("Player\u2019s blunders") + 1
    expect(page.locator(f"#games td:nth-child({place})")).to_have_text(["1", "0", "0"])


def test_the_scale_of_estimated_ratings_is_chosen_on_the_forms(page):
    choose_file(page, game("Ann", "Bob") + game("Cat", "Dan"))
    page.locator("[name=rating_scale]").select_option(label="FIDE", force=True)
    send(page, depth=1)
    wait_until_done(page)
    batch = page.url.rpartition("/")[2]
    assert api(page, "GET", f"games/{batch}-0")["rating_scale"] == "fide"

    event = analysed(page, "events", game("Ann", "Bob", f"{OPERA} 1-0", Round=1), preset="quick")
    page.goto(f"{event}/corrections")
    page.get_by_label("Rating scale").select_option(label="Chess.com")
    with page.expect_navigation():
        press(page, "Change the rules")
    players = api(page, "GET", f"{event[1:]}/report")["players"]
    assert {each["estimated_rating"]["scale"] for each in players} == {"chesscom"}


def test_names_are_found_from_an_english_keyboard(page):
    names = {"michal": "Michał", "soren": "Søren", "yilmaz": "Yılmaz"}  # noqa: RUF001
    games = "".join(game(name, f"Rival {n}", Round=1) for n, name in enumerate(names.values()))
    event = analysed(page, "events", games)
    batch = "/batches/" + api(page, "GET", event[1:])["batches"][0]
    page.goto(batch)

    for typed, name in names.items():
        page.get_by_label("Player or opening").fill(typed)
        page.keyboard.press("Enter")
        expect(white_players(page)).to_have_text([name])
    page.goto(f"{event}?find=soren")
    expect(column(page, "Player")).to_have_text(["Søren"])
    page.goto(f"{batch}/profile?player=michal")
    expect(page.locator("h1")).to_have_text("Michał")


def test_a_download_has_the_whole_name(page):
    games = game("J. R. Capablanca", "Bob", Round=1)
    batch = analysed(page, "batches", games, name="St. Louis")
    event = analysed(page, "events", games, name="Wijk a. Zee")

    for path, link, name in (
        (batch, "CSV of games", "St. Louis.csv"),
        (f"{batch}/profile?player=capablanca", "JSON", "J. R. Capablanca-profile.json"),
        (f"{batch}/puzzles", "PGN", "St. Louis-puzzles.pgn"),
        (event, "Printable report", "Wijk a. Zee.html"),
        (f"{event}/screening", "Printable report", "Wijk a. Zee-screening.html"),
    ):
        page.goto(path)
        assert download(page, link).suggested_filename == name


def test_prizes_are_shown_as_given_and_can_be_removed(page):
    event = analysed(page, "events", game("Ann", "Bob", Round=1), prizes="open: 500 300")
    page.goto(f"{event}/corrections")
    expect(page.get_by_label("Prizes")).to_have_value(re.compile("500 300"))

    page.get_by_label("Prizes").clear()
    with page.expect_navigation():
        press(page, "Change the rules")

    assert not api(page, "GET", f"{event[1:]}/report")["prizes"]


def test_once_the_login_has_ended_a_form_keeps_its_text_and_an_events_page_asks_for_it(page):
    event = analysed(page, "events", game("Ann", "Bob", Round=1))
    hall = page.context.new_page()
    hall.goto(event)
    page.context.clear_cookies()

    page.get_by_label("Or paste a game").fill(FOOLS_MATE)
    press(page, "Analyse")

    expect(page.locator("output")).to_contain_text("your login has ended")
    expect(page.get_by_label("Or paste a game")).to_have_value(FOOLS_MATE)
    assert "401" in page.faults.pop()
    expect(hall.get_by_label("Key")).to_be_visible()


def test_puzzles_of_an_unknown_player_say_so(page):
    batch = analysed(page, "batches", game("Ann", "Bob"))

    for path in (batch, batch.replace("batches", "games") + "-0"):
        page.goto(f"{path}/puzzles?player=an")
        expect(page.locator("main")).to_contain_text(re.compile('No game has a player.*"Ann"'))
        assert "404" in page.faults.pop()


def test_days_of_usage_may_be_given_either_way_round(page):
    page.goto("/usage?since=2026-03-01&until=2026-02-01")

    expect(page.get_by_label("From")).to_have_value("2026-02-01")


def test_a_fen_with_spaces_around_its_slashes_is_read(page):
    follow(page, "Position")
    page.get_by_label("FEN").fill("6k1 / 5ppp / 8 / 8 / 8/ 8 /5PPP / R5K1 w - - 0 1")
    press(page, "Analyse")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile(r"M1.*Ra8#"))


def test_a_faulty_fen_is_refused_with_its_rank_and_the_fault(page):
    page.goto("/position")
    for right, wrong, cause in (
        ("pppppppp", "ppppppppp", 'rank 7, "ppppppppp", has 9 squares, not 8'),
        ("RNBQ", "RSBQ", 'rank 1, "RSBQKBNR", has "S", which is neither a piece'),
    ):
        page.get_by_label("FEN").fill(chess.STARTING_FEN.replace(right, wrong))
        press(page, "Analyse")
        expect(page.locator("output")).to_contain_text(cause)
        assert "422" in page.faults.pop()


def test_going_deeper_names_the_players_and_the_move_and_compares_the_move_played(page):
    batch = analysed(page, "batches", game("Ann", "Bob"))
    page.goto(batch.replace("batches", "games") + "-0#ply=2")

    press(page, "Go deeper")

    expect(page.locator("h1")).to_have_text("Ann \N{EN DASH} Bob")
    expect(page.locator(".title")).to_contain_text("After 1... e5")
    expect(page.locator("main")).to_contain_text(re.compile(r"went on 2\.\sg4.*points lost"))


def calculate(page, *games):
    page.goto("/elo")
    page.get_by_label("Your rating").fill("1500")
    for opponent, result in games:
        page.get_by_label("Opponent").last.fill(opponent)
        page.get_by_label("Your result").last.press_sequentially(result)
        press(page, "Add a game")
    with page.expect_navigation():
        press(page, "Calculate")


def test_the_calculator_takes_results_as_players_type_them(page):
    calculate(page, ("1900", "1"), ("1500", "0"), ("1500", "0.5"), ("1500", "Draw"))

    expect(page.locator("tbody td:nth-child(2)")).to_have_text(["1", "0", "0.5", "0.5"])
    # By FIDE's table, with K 20: +18.4 and -10.
    expect(page.locator(".tallies dd").first).to_have_text("1508")


def test_the_calculator_says_why_it_leaves_out_or_refuses_a_game(page):
    calculate(page, ("1900", "1"), ("", "0"))
    expect(page.locator("#answer")).to_contain_text("Game 2 is not counted: the opponent has no")
    expect(page.locator("tbody td:last-child")).to_have_text(["+18.40", "Not counted"])

    for typed, cause in (("", "Game 1 has no result"), ("1-0", 'Game 1: "1-0" is no result')):
        page.get_by_label("Your result").first.fill(typed)
        press(page, "Calculate")
        expect(page.get_by_role("alert")).to_contain_text(cause)
        assert "422" in page.faults.pop()


def test_a_download_after_the_login_has_ended_follows_the_login(page):
    batch = analysed(page, "batches", game("Ann", "Bob"))
    page.goto(batch)
    page.context.clear_cookies()

    page.locator("summary", has_text="Download").click()
    follow(page, "CSV of games")
    with page.expect_download() as saved:
        log_in(page)

    assert len(csv_rows(saved.value)) == 2
    follow(page, "Back to where you were")
    assert page.url.endswith(batch)

    page.context.clear_cookies()
    page.goto(f"/v1{batch}/results?format=csv")
    with page.expect_download() as saved:
        log_in(page)
    assert len(csv_rows(saved.value)) == 2

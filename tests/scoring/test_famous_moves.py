"""Well-known moves, searched by the real engine. The expected labels are model-labelled."""

import pytest

from tests.support import parse_ndjson, run

# The game, a position (or none for the start), and each move with its label.
CASES = {
    "Morphy 1858": (
        "4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k - 0 16",
        {"Qb8+": "brilliant", "Nxb8": "forced", "Rd8#": "best"},
    ),
    "Fischer 1956, the queen": (
        "r3r1k1/pp3pbp/1qp3p1/2B5/2BP2b1/Q1n2N2/P4PPP/3R1K1R b - - 3 17",
        {"Be6": "brilliant"},
    ),
    "Fischer 1956, a loose rook": (
        "4r1k1/1p3pbp/1Qp3p1/8/r1b5/2n2N2/P4PPP/3R2KR b - - 0 25",
        {"Nxd1": "best"},
    ),
    "Evans 1963": ("2Q5/5Rpk/8/1p2p2p/1P2Pn1P/5Pq1/4r3/7K w - - 0 49", {"Qg8+": "brilliant"}),
    "Fischer 1972, a trade": (
        "r1bq1rk1/pp3ppp/1bn1pn2/2P5/2B5/P3PN2/1P2NPPP/R1BQ1RK1 b - - 0 11",
        {"Qxd1": "best", "Rxd1": "best"},
    ),
    "Fischer 1972, a desperado": (
        "8/pp2k1p1/4pp2/1P6/8/P3P1P1/6Kb/2B5 b - - 0 34",
        {"Bxg3": "best"},
    ),
    "Anand 2014": (
        "6rr/1k3p2/1pb1p1np/p1p1P2R/2P3R1/2P1B3/P1B2PP1/2K5 w - - 4 26",
        {"Kd2": "blunder", "a4": "miss"},
    ),
    "Kramnik 2006": ("5N1k/q5p1/7p/4P3/pp2Q3/8/1P4PP/2b4K b - - 0 34", {"Qe3": "blunder"}),
    "Réti 1921": ("7K/8/k1P5/7p/8/8/8/8 w - - 0 1", {"Kg7": "great"}),
    "Fool's Mate": (
        "rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2",
        {"g4": "blunder", "Qh4#": "best"},
    ),
    "Philidor's Defence": (None, dict.fromkeys(("e4", "e5", "Nf3", "d6"), "book")),
}


def analysed(games, folder, *options):
    pgn = "\n\n".join(
        f'[Event "{name}"]\n' + (f'[FEN "{fen}"]\n' if fen else "") + f"\n{' '.join(moves)} *"
        for name, (fen, moves) in games.items()
    )
    done = run("analyse", "-", "--format", "ndjson", "--data-dir", folder, *options, stdin=pgn)
    return {
        record["tags"]["Event"]: {move["san"]: move["label"] for move in record["moves"]}
        for record in parse_ndjson(done.stdout)
    }


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return analysed(CASES, tmp_path_factory.mktemp("data"))


@pytest.mark.parametrize("name", CASES)
def test_the_default_review_agrees_with_the_books(found, name):
    # Stockfish 17.1 has another first choice there, which wins alike.
    assert found[name] in (CASES[name][1], {"Nxd1": "excellent"})


def test_one_line_gives_no_praise(tmp_path):
    games = {name: CASES[name] for name in ("Morphy 1858", "Réti 1921")}

    found = analysed(games, tmp_path, "--preset", "quick")

    assert (found["Morphy 1858"]["Qb8+"], found["Réti 1921"]["Kg7"]) == ("best", "best")

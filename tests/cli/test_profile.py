import json

from tests.support import run

GAMES = """
[White "Lee, Ann"] [Black "Bob"] 1. e4 e5 2. Nf3 Bc5 3. Nxe5 Qh4 4. g3 Qxe4+ 5. Qe2 Qxh1 0-1

[White "Bob"] [Black "Cy"] 1. d4 d5 1-0

[White "Bob"] [Black "ann lee"] 1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0

[White "Lee, Ann"] [Black "Cy"] 1. e4 Ke6 1-0
"""


def test_only_the_players_games_are_searched_and_their_errors_are_counted_by_tactic(tmp_path):
    arguments = ("profile", "-", "--player", "ann", "--depth", 9, "-j", 1, "-f", "json")

    done = run(*arguments, stdin=GAMES, data_dir=tmp_path)

    profile = json.loads(done.stdout)
    assert (done.returncode, profile["player"], profile["games"]) == (1, "Lee, Ann", 2)
    assert "Game 4 (Lee, Ann - Cy) rejected" in done.stderr
    assert "2 games in" in done.stderr
    assert {"allowed.fork", "allowed.mate"} <= {
        each["key"] for each in profile["allowed"] if each["value"]
    }
    assert {each["standing"] for each in profile["allowed"]} == {"few_games"}
    assert profile["advice"] == []

"""Files as organisers send them, right and wrong, for property tests of merging."""

from collections import Counter

from tests.events.building import SWISS, game, played_games

ROWS = [line.split() for line in SWISS.strip().splitlines()]
MOVES = [each.split("\n\n")[1].split()[:-1] for each in played_games(SWISS, plies=16)]


def version(number, plies=16, **changes):
    """The game of `SWISS` at this place, with other tags or fewer moves."""
    row = dict(zip(("round", "white", "black", "result"), ROWS[number], strict=True))
    return game(**row | changes, moves=" ".join(MOVES[number][:plies]))


def whole(*numbers, **changes):
    return "".join(version(number, **changes) for number in numbers)


def any_file(dice):
    """Some games, each as it is or spoilt in one of the usual ways."""
    ways = (
        {},
        {},
        {"plies": 6, "result": "*"},
        {"plies": 0, "result": "*"},
        {"plies": 0, "result": dice.choice(["1-0", "0-1", "+/-"])},
        {"plies": 8},
        {"round": None},
        {"round": str(dice.randint(1, 3))},
    )
    numbers = dice.sample(range(len(ROWS)), dice.randint(1, 5))
    return "".join(version(number, **dice.choice(ways)) for number in numbers)


def doubled(report):
    """Return the pairings that have two games, counted or not."""
    pairings = Counter((game.round, game.white, game.black) for game in report.games)
    return [pairing for pairing, count in pairings.items() if count > 1]

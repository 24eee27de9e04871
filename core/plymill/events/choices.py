"""The names that an organiser chooses among. It imports nothing heavy, for `--help`."""

from enum import StrEnum


class EventFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    HTML = "html"
    #: Every table, as a CSV file each.
    ZIP = "zip"


class TableName(StrEnum):
    """In the order of the report."""

    FAULTS = "faults"
    TEAMS = "teams"
    STANDINGS = "standings"
    CROSSTABLE = "crosstable"
    RATINGS = "ratings"
    PLAY = "play"
    BEST_GAMES = "best-games"
    BRILLIANT_MOVES = "brilliant-moves"
    RATED_GAMES = "rated-games"
    GAMES = "games"
    ASSUMPTIONS = "assumptions"


class Replace(StrEnum):
    """What games that are added to an event stand in place of."""

    #: As `GAMES`, and any other game that one of their players had in that round.
    AUTO = "auto"
    ROUNDS = "rounds"
    #: Only those of the same players and Round tag.
    GAMES = "games"
    ALL = "all"


class System(StrEnum):
    SWISS = "swiss"
    ROUND_ROBIN = "round-robin"


class Tiebreak(StrEnum):
    BUCHHOLZ_CUT_1 = "buchholz-cut-1"
    BUCHHOLZ = "buchholz"
    SONNEBORN_BERGER = "sonneborn-berger"
    DIRECT_ENCOUNTER = "direct-encounter"
    WINS = "wins"
    GAMES_WON = "games-won"
    #: These two order teams, and the others players.
    OLYMPIAD = "olympiad"
    GAME_POINTS = "game-points"

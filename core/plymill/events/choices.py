"""The names that an organiser chooses among. It imports nothing heavy, for `--help`."""

from enum import StrEnum


class EventFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    HTML = "html"
    #: Every table, as a CSV file each.
    ZIP = "zip"
    #: For the rating officer.
    TRF = "trf"


class TableName(StrEnum):
    """In the order of the report."""

    FAULTS = "faults"
    BRACKET = "bracket"
    TEAMS = "teams"
    TEAM_CROSSTABLE = "team-crosstable"
    BOARD_PRIZES = "board-prizes"
    STANDINGS = "standings"
    CROSSTABLE = "crosstable"
    TIEBREAK_TERMS = "tiebreak-terms"
    RATINGS = "ratings"
    NORMS = "norms"
    PRIZES = "prizes"
    PLAY = "play"
    BEST_GAMES = "best-games"
    BRILLIANT_MOVES = "brilliant-moves"
    RATED_GAMES = "rated-games"
    GAMES = "games"
    ASSUMPTIONS = "assumptions"


class Replace(StrEnum):
    """What games that are added to an event stand in place of."""

    #: Their own earlier versions, and mere pairings. What would cost a game is held back.
    AUTO = "auto"
    #: As `AUTO`, and any other game that one of their players had in that round.
    PLAYERS = "players"
    ROUNDS = "rounds"
    #: Their own earlier versions alone, even fuller ones.
    GAMES = "games"
    ALL = "all"


class System(StrEnum):
    SWISS = "swiss"
    ROUND_ROBIN = "round-robin"
    KNOCK_OUT = "knock-out"


class Edition(StrEnum):
    """Of FIDE's tie-break rules."""

    #: An unplayed round is a game against a virtual opponent.
    BEFORE_2023 = "from before September 2023"
    #: It is one against a dummy who has the player's own score.
    OF_2023 = "of September 2023 to February 2026"
    #: The dummy's score is capped.
    OF_2026 = "of March 2026"


class NormEvent(StrEnum):
    """The kinds of event for which FIDE eases the rules on norms."""

    USUAL = "usual"
    #: A final or a team championship: home players need no foreign opponents.
    NATIONAL = "national"
    #: Nobody does.
    ZONAL = "zonal"
    #: Of the world or a continent: seven games are enough, in up to nine rounds.
    TEAM_CHAMPIONSHIP = "team-championship"
    #: Eight games are enough.
    WORLD_CUP = "world-cup"

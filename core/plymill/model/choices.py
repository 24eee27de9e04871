"""The names that users choose among. It imports nothing heavy, so `--help` can list them."""

from enum import StrEnum


class PresetName(StrEnum):
    QUICK = "quick"
    STANDARD = "standard"
    DEEP = "deep"
    LICHESS = "lichess"
    SCREENING = "screening"


class ModelName(StrEnum):
    REVIEW = "review"
    LICHESS = "lichess"
    EXPECTED_POINTS = "expected-points"


class RatingScale(StrEnum):
    LICHESS = "lichess"
    CHESSCOM = "chesscom"
    FIDE = "fide"

    @property
    def label(self) -> str:
        return {"lichess": "Lichess", "chesscom": "Chess.com", "fide": "FIDE"}[self]


class Format(StrEnum):
    TABLE = "table"
    NDJSON = "ndjson"
    JSON = "json"
    CSV = "csv"
    PGN = "pgn"
    HTML = "html"


DEFAULT_PRESET = PresetName.STANDARD
DEFAULT_MODEL = ModelName.REVIEW

# The bounds of a search that replaces a preset.
MAX_DEPTH = 40
MIN_NODES = 1_000
MAX_NODES = 1_000_000_000
MAX_LINES = 5

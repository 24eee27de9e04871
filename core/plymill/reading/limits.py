"""How much input plymill takes. Each limit is far above what real events need."""

from pydantic import Field, PositiveInt

from plymill.settings import PREFIX, Variables

MIB = 1 << 20
# Side lines are read by recursion, which must stay well inside Python's own limit.
DEEPEST_NESTING = 200


class Limits(Variables):
    max_upload_bytes: PositiveInt = 256 * MIB
    max_upload_games: PositiveInt = 200_000
    max_unpacked_bytes: PositiveInt = 1024 * MIB
    max_game_bytes: PositiveInt = MIB
    max_game_plies: PositiveInt = 2000
    #: Of side lines within side lines, and of JSON's brackets.
    max_nesting: int = Field(100, gt=0, le=DEEPEST_NESTING)

    def describe(self, name: str) -> str:
        """Return a limit in words, with the variable that sets it.

        >>> Limits(max_game_bytes=MIB).describe("max_game_bytes")
        'the limit of 1 MiB (PLYMILL_MAX_GAME_BYTES)'
        """
        value: int = getattr(self, name)
        unit = "levels" if name == "max_nesting" else name.rpartition("_")[2]
        if unit == "bytes" and value % MIB == 0:
            value, unit = (value >> 30, "GiB") if value % (1 << 30) == 0 else (value >> 20, "MiB")
        return f"the limit of {value:,} {unit} ({PREFIX}{name.upper()})"

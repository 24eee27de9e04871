"""The fields of a JSON game, and the PGN tags that they stand for.

One model serves Lichess, Chess.com and hand-written games, since their fields do not clash. Top
level names are matched in lower case and without underscores.
"""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    OnErrorOmit,
    StrictStr,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from plymill.model.tags import UNKNOWN_RESULT, standard_name, tidy

# Lichess's statuses of games that ended with no winner and were not called off.
DRAWN = {"draw", "stalemate", "outoftime", "timeout", "insufficientMaterialClaim"}
WINS = {"white": "1-0", "black": "0-1"}
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LAST_MILLISECOND = 10**14


def _or_none(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


# A detail of an unexpected type costs that detail, not the game.
_Optional = WrapValidator(_or_none)
_Text = Annotated[str | None, _Optional]


class _Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class _Person(_Fields):
    name: _Text = Field(None, validation_alias=AliasChoices("name", "username", "player"))
    id: _Text = None
    title: _Text = None


class _Player(_Person):
    user: Annotated[_Person | None, _Optional] = None
    rating: _Text = Field(None, validation_alias=AliasChoices("rating", "elo"))
    engine_level: _Text = Field(None, validation_alias="aiLevel")

    def tags(self, side: str) -> dict[str, str | None]:
        person = self.user or self
        engine = self.engine_level and f"lichess AI level {self.engine_level}"
        return {
            side: person.name or person.id or engine,
            f"{side}Elo": self.rating,
            f"{side}Title": person.title,
        }


_Side = Annotated[
    _Player | None,
    BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value),
    _Optional,
]


class _Players(_Fields):
    white: _Side = None
    black: _Side = None


class _Clock(_Fields):
    initial: int
    increment: int


class _Opening(_Fields):
    eco: _Text = None
    name: _Text = None


def nested_members(fields: dict[str, Any]) -> dict[str, Any]:
    """Return a player's `member` under the name that it has at the top level.

    >>> nested_members({"white": {"name": "Ann", "member": 7}, "black": "Bob"})
    {'whitemember': 7}
    """
    members = {}
    for players in (fields, fields.get("players")):
        for side in ("white", "black"):
            player = players.get(side) if isinstance(players, dict) else None
            if isinstance(player, dict) and player.get("member") is not None:
                members[f"{side}member"] = player["member"]
    return members


class Identified(_Fields):
    id: _Text = Field(None, validation_alias=AliasChoices("id", "gameid", "uuid"))
    whitemember: _Text = None
    blackmember: _Text = None

    def id_tags(self) -> dict[str, str]:
        """Return the tags by which the sender knows the game and its players."""
        tags = {"GameId": self.id, "WhiteMember": self.whitemember, "BlackMember": self.blackmember}
        return {name: tidy(value) for name, value in tags.items() if value}


class JsonGame(_Players, Identified):
    moves: StrictStr | list[str] = ""
    pgn: str | None = None
    fen: str | None = Field(None, validation_alias=AliasChoices("initialfen", "startfen", "fen"))
    variant: str | None = Field(None, validation_alias=AliasChoices("variant", "rules"))
    chess960: bool = False
    #: `json.figures` reads these two, in whatever shape they come.
    analysis: Any = None
    clocks: Any = None
    tags: dict[str, OnErrorOmit[str]] = {}
    metadata: Any = None
    # Dropped in silence, these would leave a game that its member's erasure cannot find.
    whitemember: str | None = None
    blackmember: str | None = None

    event: _Text = None
    site: _Text = Field(None, validation_alias=AliasChoices("site", "url"))
    date: _Text = None
    round: _Text = None
    result: _Text = None
    whiteelo: _Text = None
    blackelo: _Text = None
    timecontrol: _Text = None

    # Lichess's own.
    players: Annotated[_Players | None, _Optional] = None
    winner: _Text = None
    status: _Text = None
    speed: _Text = None
    createdat: Annotated[int | None, Field(ge=0, lt=LAST_MILLISECOND), _Optional] = None
    clock: Annotated[_Clock | None, _Optional] = None
    opening: Annotated[_Opening | None, _Optional] = None

    def pgn_tags(self) -> dict[str, str]:
        players, opening = self.players or self, self.opening or _Opening()
        began = EPOCH + timedelta(milliseconds=self.createdat) if self.createdat else None
        is_lichess = self.players and self.speed
        drawn = "1/2-1/2" if self.status in DRAWN else UNKNOWN_RESULT
        clock = self.clock and f"{self.clock.initial}+{self.clock.increment}"
        variant = "Chess960" if self.chess960 else self.variant
        tags = {
            "Event": self.event or (f"Lichess {self.speed} game" if is_lichess else None),
            "Site": self.site
            or (f"https://lichess.org/{self.id}" if is_lichess and self.id else None),
            "Date": self.date or (began and f"{began:%Y.%m.%d}"),
            "Round": self.round,
            **(players.white or _Player()).tags("White"),
            **(players.black or _Player()).tags("Black"),
            **({"WhiteElo": self.whiteelo} if self.whiteelo else {}),
            **({"BlackElo": self.blackelo} if self.blackelo else {}),
            "Result": self.result or WINS.get((self.winner or "").lower(), drawn),
            "GameId": self.id,
            "TimeControl": self.timecontrol or clock,
            "ECO": opening.eco,
            "Opening": opening.name,
            "Variant": None if variant in ("standard", "chess") else variant,
            "FEN": self.fen,
        }
        given = {standard_name(name): value for name, value in self.tags.items()}
        return {name: value for name, value in tags.items() if value} | given

"""The columns that several tables of players or teams have."""

from collections.abc import Callable
from functools import partial

from plymill.events.report import EventReport, Player, Team
from plymill.render.table import (
    CSV_ONLY,
    EVERYWHERE,
    Cell,
    Field,
    Item,
    Medium,
    Style,
    Value,
    decimal,
    plain,
)

NO_TEAMS = "This is no team event."


def name_of(player: Player) -> Cell:
    return Cell(player.name, player.name, "name" in player.overridden, player_id=player.id)


def own_field(
    key: str,
    title: str,
    cell: Callable[..., Cell] = plain,
    style: Style = "number",
    media: tuple[Medium, ...] = EVERYWHERE,
) -> Field[Player | Team]:
    """Return the column of the attribute *key*, marked where overrides affect it."""
    return Field(
        key,
        title,
        lambda each: cell(getattr(each, key), is_overridden=key in each.overridden),
        style,
        media,
    )


def _rank(entrant: Player | Team) -> Cell:
    if isinstance(entrant, Player) and not entrant.is_ranked:
        return Cell(None, "\N{EN DASH}")
    return plain(entrant.rank, "rank" in entrant.overridden)


RANK: Field[Player | Team] = Field("rank", "Rank", _rank)
NAME: Field[Player] = Field("name", "Player", name_of, "name")
FIDE_ID = own_field("fide_id", "FIDE id", media=CSV_ONLY)
RATING = own_field("rating", "Rating")
POINTS = own_field("points", "Points", partial(decimal, decimals=1), "main")
PERFORMANCE = own_field("performance", "Perf.")


def round_field(
    round: int, cell: Callable[[Item], Cell | Value], media: tuple[Medium, ...] = EVERYWHERE
) -> Field[Item]:
    return Field(f"round_{round}", f"R{round}", cell, "round", media)


def change_decimals(report: EventReport) -> int:
    """Return as many as leave every change unrounded: only a K such as 38 needs two."""
    return 2 if any((player.k or 0) % 10 for player in report.players) else 1

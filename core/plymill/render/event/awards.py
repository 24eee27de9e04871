"""The tables of norms and of prizes."""

from plymill.events.report import EventReport, Norm, NormStatus, Prize
from plymill.render.table import CSV_ONLY, Cell, Field, Table, decimal

_STATUS: dict[NormStatus, str] = {
    "made": "made",
    "unconfirmed": "to confirm",
    "open": "still open",
    "missed": "missed",
}
_LEADS = {"unconfirmed": "Not known", "open": "Needs", "missed": "Lacks"}
_NAME: Field[Norm | Prize] = Field(
    "name", "Player", lambda each: Cell(each.name, each.name, player_id=each.player_id), "name"
)


def norms(report: EventReport) -> Table:
    fields: list[Field[Norm]] = [
        _NAME,
        Field("title", "Norm", lambda norm: norm.title, "text"),
        Field("status", "Status", lambda norm: Cell(norm.status, _STATUS[norm.status]), "text"),
        Field("games", "Games", lambda norm: norm.games),
        Field("points", "Points", lambda norm: decimal(norm.points, 1)),
        Field("mean_rating", "Opponents", lambda norm: norm.mean_rating),
        Field("performance", "Perf.", lambda norm: norm.performance),
        Field("remark", "Remark", _remark, "prose"),
    ]
    note = (
        "By FIDE's title regulations of 2024, for the arbiter to certify. Only games at the board "
        "count, and the lowest opponent is raised to the norm's floor."
    )
    in_order = sorted(report.norms, key=lambda norm: list(_STATUS).index(norm.status))
    return Table.of("Norms", in_order, fields, [note], "Nobody came near a norm.")


def _remark(norm: Norm) -> str:
    rounds = f"round{'s' * (len(norm.left_out) > 1)} {', '.join(map(str, norm.left_out))}"
    parts = [f"Without {rounds}."] if norm.left_out else []
    if norm.missing:
        parts.append(f"{_LEADS[norm.status]}: {'; '.join(norm.missing)}.")
    return " ".join(parts)


def prizes(report: EventReport) -> Table:
    points = {player.id: player.points for player in report.players}
    decimals = 2 * any((prize.amount or 0) % 1 for prize in report.prizes)
    fields: list[Field[Prize]] = [
        Field("category", "Category", lambda prize: prize.category, "name"),
        Field("place", "Place", _place),
        Field("shared_by", "", lambda prize: prize.shared_by, media=CSV_ONLY),
        _NAME,
        Field("points", "Points", lambda prize: decimal(points[prize.player_id], 1)),
        Field("amount", "Prize", lambda prize: decimal(prize.amount, decimals), "main"),
    ]
    notes = ["Nobody takes two sums: each has that of the category which pays them most."]
    has_money = any(prize.amount for prize in report.prizes)
    return Table.of("Prizes", report.prizes, fields, notes * has_money, "No prize is awarded.")


def _place(prize: Prize) -> Cell:
    last = f"-{prize.place + prize.shared_by - 1}" if prize.shared_by > 1 else ""
    return Cell(prize.place, f"{prize.place}{last}")

"""A player's profile in words and tables, which the terminal, the page and assistants share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from plymill.model.text import counted
from plymill.players.advice import STEP_UP, Example, Finding
from plymill.players.comparison import ENOUGH_GAMES, Figure, Standing
from plymill.players.measures import MEASURES
from plymill.players.profile import Departure, Group, Profile
from plymill.render.table import Cell, Field, Table, decimal
from plymill.render.text import figure, paragraph

STANDINGS: dict[Standing, str] = {
    "better": "better",
    "worse": "worse",
    "higher": "higher",
    "lower": "lower",
    "usual": "",
    "few_games": "few games",
    "no_norm": "",
}
HOW_TO_READ = (
    "An error is a mistake, a miss or a blunder, and errors are given per 100 moves. A figure is "
    "marked better or worse only where chance cannot explain its difference from the peers'. "
    f"A figure from under {ENOUGH_GAMES} games says so, and shows nothing yet."
)


@dataclass(frozen=True, slots=True)
class Section:
    table: Table
    #: The figure that a plot shows for each row, if it has any.
    plotted: Sequence[Figure] = ()
    #: Whether it needs a page's whole width.
    is_wide: bool = False


def amount(value: float | None, of: Figure) -> str:
    if value is None:
        return ""
    if of.unit == "percent" and not of.key.startswith("accuracy"):
        return f"{figure(value)}%"
    return figure(value, 2 if of.key.startswith(("allowed.", "missed.")) else 1)


def overview(profile: Profile) -> str:
    games, peers = profile.overall, profile.peers
    results = f"{games.wins:,} won, {games.draws:,} drawn and {games.losses:,} lost"
    text = f"{counted(profile.games, 'game')}: {results}."
    if peers and peers.source == "tags":
        return f"{text} The peers are Lichess players of the same rating, about {peers.rating}."
    if peers:
        return f"{text} The peers are Lichess players who play as well: about {peers.rating} there."
    return text


def evidence(finding: Finding) -> str:
    """Return the figures behind a finding, and whether it is the player's own weakness."""
    found = finding.figure
    unit = " in 100 moves" if found.unit == "per_100_moves" else ""
    verdict = "This is clearly worse than the peers. " if found.standing == "worse" else ""
    return (
        f"{MEASURES[found.key].subject or found.title}: "
        f"{amount(found.value, found)}{unit}, against {amount(found.norm, found)} for the peers "
        f"and {amount(finding.target, found)} for players {STEP_UP} points higher. {verdict}"
        f"Matching those would save about {figure(finding.worth, 1)} points in 100 games."
    )


def why_no_advice(profile: Profile) -> str:
    if profile.games < ENOUGH_GAMES or not profile.peers:
        return "These games cannot tell yet."
    return f"No fault shows often enough, and more than in players {STEP_UP} points higher."


def occasion(example: Example) -> str:
    day = f", {example.day}" if example.day else ""
    return f"Game {example.index + 1}, against {example.opponent}{day}"


def what_happened(example: Example) -> str:
    better = f"{example.best_san} was best." if example.best_san else ""
    return example.comment or better


def sections(profile: Profile) -> list[Section]:
    """Return the tables that have anything to show."""
    found = [
        _groups("periods", "Over time", profile.periods if len(profile.periods) > 1 else ()),
        _groups("colors", "By colour", [profile.overall, *profile.colors]),
        _groups("speeds", "By speed", profile.speeds),
        _groups("openings", "By opening", [each for each in profile.openings if each.games > 1]),
        _figures("phases", "By phase", [profile.errors, *profile.phases]),
        _figures("allowed", "Errors by the tactic that they allow", _commonest(profile.allowed)),
        _figures("missed", "Errors by the tactic that they miss", _commonest(profile.missed)),
        _figures(
            "clock",
            "The clock",
            profile.clock,
            "Time trouble is under a quarter of the starting time. A hasty error took under a "
            "hundredth of it, with over half left.",
        ),
        _figures(
            "chances", "Chances", profile.chances, "A winning position is about three pawns ahead."
        ),
        _figures(
            "theory",
            "Theory",
            profile.theory,
            "The book is the named openings. Just after it are the player's next three moves.",
        ),
        _departures(profile.departures),
    ]
    return [section for section in found if section.table.rows]


def _commonest(figures: Sequence[Figure]) -> list[Figure]:
    return sorted((each for each in figures if each.value), key=lambda each: -(each.value or 0))


def _value(of: Figure) -> Cell:
    return Cell(of.value, amount(of.value, of))


def _norm(of: Figure) -> Cell:
    return Cell(of.norm, amount(of.norm, of))


def _figures(name: str, title: str, figures: Sequence[Figure], *notes: str) -> Section:
    shown = [each for each in figures if each.value is not None]
    fields: list[Field[Figure]] = [
        Field("figure", "", lambda each: each.title, "name"),
        Field("games", "Games", lambda each: each.games),
        Field("value", "Player", _value, "main"),
        Field("norm", "Peers", _norm),
        Field("standing", "", lambda each: STANDINGS[each.standing], "text"),
    ]
    return Section(replace(Table.of(title, shown, fields, notes), name=name), shown)


def _groups(name: str, title: str, groups: Sequence[Group]) -> Section:
    fields: list[Field[Group]] = [
        Field("group", "", lambda group: group.name, "name"),
        Field("games", "Games", lambda group: group.games),
        Field("accuracy", "Accuracy", lambda group: _value(group.accuracy), "main"),
        Field("accuracy_norm", "Peers", lambda group: _norm(group.accuracy)),
        Field("score", "Score", lambda group: _value(group.score), "main"),
        Field("score_norm", "Peers", lambda group: _norm(group.score)),
        Field("standing", "", _group_standing, "text"),
    ]
    table = replace(Table.of(title, groups, fields), name=name)
    return Section(table, [group.score for group in groups], is_wide=True)


def _group_standing(group: Group) -> str:
    if group.accuracy.standing == "few_games":
        return STANDINGS["few_games"]
    marked = (each for each in (group.accuracy, group.score) if STANDINGS[each.standing])
    return ", ".join(f"{each.key}: {STANDINGS[each.standing]}" for each in marked)


def _departures(departures: Sequence[Departure]) -> Section:
    fields: list[Field[Departure]] = [
        Field("move", "Move", _departure_move, "text"),
        Field("games", "Games", lambda each: each.games),
        Field("loss", "Loss", lambda each: decimal(each.example.loss, 1)),
        Field("best", "Engine's choice", lambda each: each.example.best_san, "text"),
        Field("line", "The moves before it", lambda each: each.line, "prose"),
    ]
    note = "The loss is in points of winning chance. Under 5, the move is sound."
    table = Table.of("Where the player leaves the book", departures, fields, [note])
    return Section(replace(table, name="departures"))


def _departure_move(departure: Departure) -> Cell:
    example = departure.example
    link = example.game_id and f"{example.game_id}#ply={example.ply}"
    return Cell(example.move, example.move, game_id=link)


def profile_text(profile: Profile) -> Iterator[str]:
    yield paragraph(profile.player) + paragraph(overview(profile))
    yield from (paragraph(notice.message) for notice in profile.notices)
    yield "\nWhat to work on\n"
    if not profile.advice:
        yield paragraph(why_no_advice(profile))
    for number, finding in enumerate(profile.advice, 1):
        yield f"\n{number}. {finding.title}\n" + paragraph(evidence(finding), 3)
        for example in finding.examples:
            text = f"{occasion(example)}: {example.move}. {what_happened(example)}"
            yield "   - " + paragraph(text, 5).lstrip() + f"     {example.url or example.fen}\n"
    for section in sections(profile):
        table = section.table.for_medium("terminal")
        yield f"\n{table.title}\n"
        yield from table.text()
        yield from map(paragraph, table.notes)
    yield "\n" + paragraph(HOW_TO_READ)

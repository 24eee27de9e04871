"""In words, all that a report takes for granted."""

from collections.abc import Iterator

from plymill.events.choices import System
from plymill.events.report import EventReport
from plymill.events.rules import Rules
from plymill.ratings import fide
from plymill.ratings.fide import TimeControl

# The newest of the rules applied, those on unplayed rounds, date from then.
RULES_SINCE = "2026.03.01"


def system_in_words(report: EventReport) -> str:
    name = "Swiss" if report.system == System.SWISS else "round robin"
    return f"team {name}" if report.teams else name


def assumptions(
    report: EventReport,
    rules: Rules,
    clock_source: str,
    on_order: list[str],
    *,
    chess960: bool,
    is_list: bool,
) -> Iterator[str]:
    told = "as given" if rules.system else "going by its pairings"
    yield f"The event is a {system_in_words(report)}, {told}."
    yield from on_order
    if is_list:
        yield (
            "Too many games lack moves to be forfeits, so such a game is taken as played unless "
            "its result marks a forfeit, as +/- does."
        )
    else:
        yield (
            "A game counts as played once both sides have moved. Forfeits and byes score, but "
            "enter no rating, performance or figure of play."
        )
    yield f"The time control is {report.time_control}: {clock_source}."
    if chess960:
        yield "Chess960 games change no rating. Performances use the ratings that the games give."
    if any(player.new_rating for player in report.players):
        yield from _on_ratings(report)
    yield "A performance is the rated opponents' mean rating, plus FIDE's figure for the score."
    if report.first_date and report.first_date < RULES_SINCE:
        yield "The event began before March 2026, so its official figures may follow older rules."


def _on_ratings(report: EventReport) -> Iterator[str]:
    yield (
        f"The ratings in the games are taken as FIDE's {report.time_control} ratings at the "
        f"start, and the event as rated under {fide.RULES}."
    )
    if report.time_control == TimeControl.STANDARD:
        gap = f", except for a player rated {fide.UNCAPPED_RATING} or more"
    else:
        gap = (
            f", and one of {fide.UNRATED_FAST_GAP} or more is not rated if a player is above "
            f"{fide.UNRATED_FAST_ABOVE}"
        )
    yield f"A gap in rating counts as {fide.MAX_GAP} at most{gap}."
    yield (
        f"K is assumed to be {fide.K_MASTER} from {fide.MASTER_RATING} and {fide.K_ESTABLISHED} "
        f"below, unless overridden: juniors and newcomers may have {fide.K_DEVELOPING}, and "
        f"former masters {fide.K_MASTER}. K times the games is held to {fide.MAX_K_TIMES_GAMES}."
    )
    yield (
        "A new rating is a forecast from this event alone, since FIDE rounds once a month. One "
        f"under {fide.RATING_FLOOR} is not published. A game against an unrated player changes "
        f"nothing, and a first rating needs {fide.FIRST_RATING_GAMES} games against rated players."
    )

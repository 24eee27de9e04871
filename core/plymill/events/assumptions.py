"""In words, all that a report takes for granted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from plymill.events.choices import System
from plymill.events.inputs import Inputs
from plymill.events.section import Section
from plymill.events.sources.pgn import is_bare_result
from plymill.events.tournament import Ranked
from plymill.ratings import fide
from plymill.ratings.editions import STANDARD_MINUTES, Edition, edition_on
from plymill.ratings.fide import TimeControl


def system_in_words(system: System, *, has_teams: bool) -> str:
    name = {System.SWISS: "Swiss", System.ROUND_ROBIN: "round robin"}.get(system, str(system))
    return f"team {name}" if has_teams else name


def assumptions(parts: Sequence[Ranked], inputs: Inputs) -> Iterator[str]:
    """Yield each sentence once, after its sections' names unless it holds for all."""
    holding: defaultdict[str, list[str]] = defaultdict(list)
    for part in parts:
        for sentence in _of_a_section(part, inputs):
            holding[sentence].append(part.section.name or "")
    for sentence, names in holding.items():
        yield sentence if len(names) == len(parts) else f"{', '.join(names)}: {sentence}"


def _of_a_section(part: Ranked, inputs: Inputs) -> Iterator[str]:
    section = part.section
    system = system_in_words(section.system, has_teams=bool(section.matches))
    yield f"The event is a {system}, {section.system_source}."
    if section.system == System.KNOCK_OUT:
        yield "The places follow the bracket, and those who went out at one stage share a place."
    else:
        yield from part.standings.assumptions
    if section.trf:
        yield "The TRF gives the pairings and the results."
    elif any(each.kind == "played" and is_bare_result(each) for each in section.entered):
        yield (
            "A game without moves is taken as played if it is drawn, or if such games are too many "
            "to be forfeits. A result such as +/- marks a forfeit."
        )
    else:
        yield "A game counts as played once both sides have moved."
    yield "Forfeits and byes enter no rating, performance or figure of play."
    yield f"The time control is {section.pace.time_control}: {section.pace.source}."
    if any(each.entry and each.entry.chess960 for each in section.entered):
        yield "Chess960 games change no rating. Performances use the ratings that the games give."
    if any(player.rated_games for player in part.players):
        yield from _on_ratings(section, is_listed=bool(inputs.listed))
    yield "A performance is the rated opponents' mean rating, plus FIDE's figure for the score."


def _on_ratings(section: Section, *, is_listed: bool) -> Iterator[str]:
    time_control = section.pace.time_control
    days = (section.first_date, section.last_date if section.is_long else section.first_date)
    editions = list(dict.fromkeys(map(edition_on, days)))
    why = "by the event's dates" if section.first_date else "as the event has no date"
    names = ", and later those ".join(each.name for each in editions)
    yield f"Ratings follow FIDE's regulations {names}, {why}."
    source = "FIDE's list, or else the files'," if is_listed else "the files',"
    when = "each game's month, as the event lasts over 30 days" if section.is_long else "the start"
    yield f"The ratings are {source} taken as FIDE's {time_control} ratings of {when}."
    yield from dict.fromkeys(_on_gaps(each, time_control) for each in editions)
    edition = editions[0]
    if time_control == TimeControl.STANDARD and any(each.minutes for each in section.entered):
        (least, more, most), (low, high) = STANDARD_MINUTES, edition.time_steps
        yield (
            f"A rated game needs {least} minutes each for 60 moves, or {more} if a player has "
            f"{low}, or {most} if one has {high}."
        )
    if time_control != TimeControl.STANDARD and edition.fast_k:
        assumed = f"{edition.fast_k} for everybody"
    else:
        assumed = (
            f"assumed to be {fide.K_MASTER} from {fide.MASTER_RATING}, {fide.K_DEVELOPING} for a "
            f"junior under {fide.JUNIOR_RATING_LIMIT} whose year of birth is known, and otherwise "
            f"{fide.K_ESTABLISHED}"
        )
    yield (
        f"Unless FIDE's list or an override gives it, K is {assumed}. K times a month's games is "
        f"held to {fide.MAX_K_TIMES_GAMES}."
    )
    first = (
        f"A first rating needs {fide.FIRST_RATING_GAMES} games against rated players."
        if editions[-1].has_todays_first_rating
        else "First ratings are not given for events before March 2024."
    )
    yield (
        "A new rating is a forecast from this event alone, since FIDE rounds once a month. A game "
        f"against an unrated player changes nothing. {first}"
    )


def _on_gaps(edition: Edition, time_control: TimeControl) -> str:
    if time_control != TimeControl.STANDARD:
        skipped = (
            f", and one of {fide.UNRATED_FAST_GAP} or more is not rated if a player is above "
            f"{fide.UNRATED_FAST_ABOVE}"
        )
        skipped *= edition.skips_wide_fast_games
        return f"A gap in rating counts as {edition.fast_gap} at most{skipped}."
    but = ""
    if edition.has_uncapped_masters:
        but = f", except for a player rated {fide.UNCAPPED_RATING} or more"
    elif edition.caps_once:
        but = ", but for the favourite only in the one game with the greatest gap"
    return f"A gap in rating counts as {fide.MAX_GAP} at most{but}."

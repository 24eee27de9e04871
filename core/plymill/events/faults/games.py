"""What is wrong with single games."""

from collections.abc import Iterator, Sequence

from plymill.events.entries import Entry
from plymill.events.pairings import AT_THE_BOARD, Pairing, dates_by_round
from plymill.events.play import Play
from plymill.events.report import Fault, Severity
from plymill.events.sources.pgn import LEAST_LISTED_RESULTS, is_bare_result
from plymill.model.notices import notice_text
from plymill.model.tags import RESULT_AGAINST_BOARD
from plymill.model.text import counted, quote

USUAL_MOST_SHARE_FORFEITED = 0.2


def lost_moves(pairings: Sequence[Pairing]) -> Iterator[Fault]:
    """Say how games without moves are taken, where they are many beside some with moves."""
    games = [each for each in pairings if each.white and each.black]
    if not any(each.entry and each.entry.has_play for each in games):
        return
    bare = [each for each in games if is_bare_result(each)]
    played = [each for each in bare if each.kind == "played"]
    for own, taken in (
        (played, "played and rated"),
        ([each for each in bare if each.kind != "played"], "forfeits"),
    ):
        are_many = len(own) >= LEAST_LISTED_RESULTS and len(own) > USUAL_MOST_SHARE_FORFEITED * len(
            games
        )
        if are_many or (own and own is played):
            message = (
                f"{counted(len(own), 'game')} without moves, from this one on: taken as {taken}. "
                "Where that is wrong, give the result in the overrides."
            )
            yield own[0].fault("many_without_moves", "warning" if are_many else "note", message)


def game_faults(pairing: Pairing, play: Play | None) -> Iterator[Fault]:
    if not (entry := pairing.entry):
        if pairing.kind == "unfinished":
            yield pairing.fault(
                "missing_result", "error", "The TRF has no result, so nobody scores."
            )
        return
    if pairing.replaced_by:
        yield _duplicate(pairing, pairing.replaced_by)
        return
    if entry.error:
        counts = "Its result counts" if pairing.kind == "played" else "It is not analysed"
        severity: Severity = "warning" if pairing.kind == "played" else "error"
        cause = notice_text("Not readable", entry.error)
        yield pairing.fault(entry.error.code, severity, f"{cause} {counts}.")
    for warning in entry.warnings:
        severity = "warning" if warning.code == "conflicting_tags" else "note"
        # Once an override or a TRF has put another result in its place, it is only history.
        is_kept = pairing.result == entry.tags.get("Result") and not pairing.overridden
        if warning.code == RESULT_AGAINST_BOARD and is_kept and pairing.kind != "void":
            severity = "error"
        yield pairing.fault(warning.code, severity, notice_text("As read", warning))
    if not pairing.overridden and (pairing.kind == "unfinished" or not pairing.is_in_trf):
        yield from _unplayed(pairing, entry)
    signal = play.signal if play and play.status == "done" else entry.signals.get(pairing.result)
    if signal:
        yield pairing.fault(
            "result_signal",
            "note",
            f"The last move, {signal}, looks like the king being put in the centre to tell the "
            "board the result. It is not judged.",
        )
    if play and play.status in ("failed", "cancelled") and pairing.kind == "played":
        cause = play.error or "Its search was cancelled or deleted."
        yield pairing.fault("not_analysed", "warning", f"{cause} It has no figures of play.")


def _duplicate(pairing: Pairing, later: Pairing) -> Fault:
    if pairing.entry and later.entry and pairing.entry.is_result_of(later.entry):
        message = f"Entered with its moves as game {later.index + 1}. Only that one counts."
        return pairing.fault("duplicate", "note", message)
    severity: Severity = "note"
    differs = ""
    if pairing.result != later.result:
        severity, differs = "error", f", which says {later.result} where this says {pairing.result}"
    elif len({each.entry and each.entry.moves_digest for each in (pairing, later)}) > 1:
        severity, differs = "warning", ", with other moves"
    # A broadcast's unfinished copy gives way without any doubt.
    if pairing.result == "*":
        severity = "note"
    message = f"Entered again as game {later.index + 1}{differs}. Only that one counts."
    return pairing.fault("duplicate", severity, message)


def _unplayed(pairing: Pairing, entry: Entry) -> Iterator[Fault]:
    written = entry.tags.get("Result", "*")
    match pairing.kind:
        case "void" if pairing.trf is not None:
            return
        case "void" if pairing.white and pairing.black:
            yield pairing.fault("same_player", "error", "One player has both sides. Not counted.")
        case "void" if entry.tags.keys() & {"White", "Black"} or not entry.error:
            yield pairing.fault("missing_player", "error", "A player is not named. Not counted.")
        case "unfinished":
            what = "There is no result" if written == "*" else f"{quote(written)} is no result"
            message = f"{what}, so nobody scores. Give it in the overrides."
            yield pairing.fault("missing_result", "error", message)
        case "bye":
            worth = {1: "a point", 0.5: "half a point", 0: "no points"}
            points = pairing.points[0 if pairing.white else 1]
            yield pairing.fault("bye", "note", f"A bye, for {worth[points]}.")
        case "forfeit" if entry.has_play and written not in AT_THE_BOARD:
            message = f"{written} is no result of play. It scores, but is not rated or analysed."
            yield pairing.fault("odd_result", "warning", message)
        case "forfeit":
            moves = "one move" if entry.plies else "no moves"
            message = f"Taken as a forfeit: {written} with {moves}."
            yield pairing.fault("forfeit", "warning" if written == "1/2-1/2" else "note", message)


def copy_faults(group: list[Pairing]) -> Iterator[Fault]:
    for pairing in group:
        other = next(each for each in group if each is not pairing)
        names = " - ".join(person.name for person in other.players)
        yield pairing.fault(
            "same_moves",
            "warning",
            f"It has the same moves as game {other.index + 1} ({names}, {other.result}). "
            "Both results count, but the moves count for nobody.",
        )


def date_faults(pairings: Sequence[Pairing]) -> Iterator[Fault]:
    # A league's round, or a knock-out's, may be spread over many days.
    usual = {
        round: date
        for round, own in dates_by_round(pairings).items()
        for date, games in own.items()
        if 2 * games > own.total()
    }
    for pairing in pairings:
        date, expected = pairing.date, usual.get(pairing.round or 0)
        if date and expected and date != expected and pairing.kind != "void":
            message = f"It is dated {date}, and most of its round {expected}."
            yield pairing.fault("odd_date", "note", message)

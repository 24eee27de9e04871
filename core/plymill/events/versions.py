"""Two versions of one game: whether they are that, and what the later makes of the earlier."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from plymill.events.entries import Entry, digest_of
from plymill.model.game import Game
from plymill.model.replay import final_board
from plymill.model.tags import RESULT_AGAINST_BOARD, UNKNOWN_RESULT, result_against_board
from plymill.reading.faults import ENDS_EARLY

# Two players do repeat an opening, and a known draw at far greater length.
LEAST_PLIES_OF_ONE_GAME = 10
LEAST_PLIES_OF_ONE_DRAW = 70
# An electronic board may record each king's step to the centre, which an editor then strikes.
MOST_FALSE_PLIES = 2

_UNKNOWN = ("", "?", "-", "????.??.??")
# A list of results says these of the whole event or round, and a game says them of itself.
_OF_THE_GAME = ("Event", "Site", "Date", "TimeControl", "FEN", "SetUp", "Variant", "PlyCount")


@dataclass(frozen=True, slots=True, eq=False)
class Version:
    entry: Entry
    #: Gives the whole game, which few comparisons need. None where only the entry was kept.
    load: Callable[[], Game] | None

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(Entry.of(game), lambda: game)

    @property
    def result(self) -> str:
        return self.entry.tags.get("Result", UNKNOWN_RESULT)

    @property
    def is_finished(self) -> bool:
        return self.result != UNKNOWN_RESULT

    def repeats(self, other: "Version") -> bool:
        """Say whether it has nothing that *other* lacks. Where it stood in its file is nothing."""
        was, now = other.entry, self.entry
        is_as_whole = bool(other.load or not self.load)
        return is_as_whole and (was.digest, was.tags, was.clocks) == (
            now.digest,
            now.tags,
            now.clocks,
        )

    def begins(self, other: "Version") -> bool:
        """Say whether its moves are the first ones of *other*, or all of them."""
        if self.entry.plies >= other.entry.plies:
            return self.entry.moves_digest == other.entry.moves_digest
        if not (self.entry.plies and other.load):
            return not self.entry.plies
        game = other.load()
        start = replace(game, moves=game.moves[: self.entry.plies], analysis=None)
        return Entry.of(start).moves_digest == self.entry.moves_digest


def have_same_moves(old: Version, new: Version) -> bool:
    """Say whether the moves show one game, of which either may have only the beginning."""
    short, long = sorted((old, new), key=lambda each: each.entry.plies)
    may_be_part = not short.is_finished or short.entry.plies == long.entry.plies
    return short.entry.has_play and may_be_part and short.begins(long)


def is_same_game(old: Version, new: Version, *, has_same_colors: bool) -> bool:
    """Say whether two games of the same two players are one."""
    was, now = old.entry, new.entry
    is_one_day = len({was.date, now.date} - {None}) < 2
    if not (was.round and now.round):
        is_told = was.is_bare or now.is_bare or have_same_moves(old, new)
        return has_same_colors and is_one_day and is_told
    if was.round != now.round:
        least = LEAST_PLIES_OF_ONE_DRAW if old.result == "1/2-1/2" else LEAST_PLIES_OF_ONE_GAME
        is_copy = was.plies >= least and was.moves_digest == now.moves_digest
        return has_same_colors and is_one_day and is_copy
    is_mere_pairing = was.is_bare and not old.is_finished
    if len({was.board, now.board} - {None}) > 1:
        # 1.1 and 1.3 may be two games of a match, or one game on a board that was renumbered.
        is_copy = has_same_colors and have_same_moves(old, new)
        return is_copy or (has_same_colors and is_mere_pairing)
    if not has_same_colors:
        # A second game has the other colours. A bare result may be either, and is held back.
        is_copy = was.has_play and was.moves_digest == now.moves_digest
        is_bare_result = now.is_bare and new.is_finished
        return (is_copy and old.result != "1/2-1/2") or is_mere_pairing or is_bare_result
    if not (was.has_play and now.has_play and old.is_finished):
        return True
    is_one_occasion = is_one_day and not is_of_another_event(old, new)
    return is_one_occasion or new.begins(old) or old.begins(new)


def is_of_another_event(old: Version, new: Version) -> bool:
    """A play-off, say, which begins again at round 1."""
    parts = zip(old.entry.heading, new.entry.heading, strict=True)
    return any(was and now and was != now for was, now in parts)


def is_behind(old: Version, new: Version) -> bool:
    """Say whether *new* is an earlier or a broken copy, which would take something from *old*."""
    was, now = old.entry, new.entry
    if now.error:
        return bool(was.plies)
    if not new.is_finished:
        is_fuller = now.plies > was.plies and old.begins(new)
        return not is_fuller if old.is_finished else now.plies < was.plies and new.begins(old)
    if now.is_bare or now.plies >= was.plies or not new.begins(old):
        return False
    is_cut_short = any(each.code == ENDS_EARLY for each in now.warnings)
    return is_cut_short or was.plies - now.plies > MOST_FALSE_PLIES


def combined(old: Version, new: Version) -> Version:
    """Return *new* with what it lacks of *old*: the moves, the result or the round."""
    was, now = old.entry, new.entry
    if now.is_bare and not was.is_bare:
        told = new.load().tags if new.load else now.tags
        kept = {name for name in _OF_THE_GAME if name in was.tags or name not in now.tags}
        kept |= {"Round"} if was.board and was.round == now.round else set()
        tags = {name: text for name, text in told.items() if name not in kept}
        return _retagged(old, {name: text for name, text in tags.items() if text not in _UNKNOWN})
    lacking = {
        "Result": not new.is_finished and old.is_finished,
        "Round": was.round and not now.round,
    }
    return _retagged(new, {name: was.tags[name] for name in lacking if lacking[name]})


def _retagged(version: Version, tags: dict[str, str]) -> Version:
    if not tags:
        return version
    if not version.load:
        entry = version.entry
        if tags.items() <= entry.tags.items():
            return version
        told = Entry.of(Game(tags)).tags
        digest = digest_of(entry.digest, told)
        is_judged = told.get("Result", version.result) == version.result
        kept = (each for each in entry.warnings if is_judged or each.code != RESULT_AGAINST_BOARD)
        return Version(
            replace(entry, tags=entry.tags | told, digest=digest, warnings=(*kept,)), None
        )
    game = version.load()
    tags = game.tags | tags
    warnings = [each for each in game.warnings if each.code != RESULT_AGAINST_BOARD]
    if game.moves and (against := result_against_board(final_board(game), tags["Result"])):
        warnings.append(against)
    return Version.of(replace(game, tags=tags, warnings=tuple(warnings)))

"""An event's files as they come at one time, and what they make of the event so far."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from plymill.events.choices import Replace
from plymill.events.entries import refuse_too_many
from plymill.events.history import HeldBack
from plymill.events.inputs import Inputs
from plymill.events.merging import Merged, merged
from plymill.events.roster import Roster
from plymill.events.versions import Version
from plymill.model.errors import LimitError
from plymill.model.game import Game
from plymill.model.text import counted
from plymill.reading.event_files import MAX_RATING_LISTS, MAX_TRFS, EventFiles
from plymill.reading.limits import Limits
from plymill.reading.rating_list import RatingList, name_key
from plymill.reading.read import Source
from plymill.reading.trf.types import Trf


@dataclass(frozen=True, slots=True)
class Upload:
    #: The games of each file.
    files: Sequence[Sequence[Version]] = ()
    trfs: Sequence[Trf] = ()
    #: Looks players up in its rating lists, by their ids or else their names, if it has any.
    look_up: Callable[[Collection[int], Collection[str]], list[RatingList]] | None = None


@contextmanager
def read_upload(
    sources: Sequence[Source],
    limits: Limits,
    keep: Callable[[Game], Version] = Version.of,
    *,
    shares_limits: bool = False,
) -> Iterator[Upload]:
    with EventFiles(sources, limits, upload=shares_limits) as read:
        files: list[list[Version]] = []
        for count, game in enumerate(read.games(), 1):
            refuse_too_many(count)
            if read.begins_file(game) or not files:
                files.append([])
            files[-1].append(keep(game))
        yield Upload(files, read.trfs, read.rating_lists if read.has_rating_list else None)


def with_upload(
    inputs: Inputs,
    games: Sequence[Version],
    conflicts: Sequence[HeldBack],
    upload: Upload,
    replaced: Replace = Replace.AUTO,
) -> tuple[Inputs, Merged]:
    """Return the event after *upload*. *games* are the versions of its entries so far."""
    found = merged(games, upload.files, replaced, inputs.overrides, conflicts)
    trfs = [] if replaced == Replace.ALL else list(inputs.trfs)
    for trf in upload.trfs:
        found.held_back.extend(_add_trf(trfs, trf, replaced))
    inputs = replace(inputs, entries=[each.entry for each in found.games], trfs=tuple(trfs))
    if upload.look_up:
        people = list(Roster(inputs))
        ids = {each.fide_id for each in people if each.fide_id}
        new = upload.look_up(ids, {each.name for each in people if not each.fide_id})
        lists = {(each.month, each.time_controls): each for each in (*inputs.listed, *new)}
        inputs = replace(inputs, listed=tuple(lists.values()))
    if len(inputs.trfs) > MAX_TRFS or len(inputs.listed) > MAX_RATING_LISTS:
        limit = f"{MAX_TRFS} TRFs and {MAX_RATING_LISTS} rating lists"
        raise LimitError(f"The event is past the limit of {limit}.")
    return inputs, found


def _add_trf(trfs: list[Trf], new: Trf, replaced: Replace) -> list[HeldBack]:
    """Put *new* in place of its section's TRF, unless that has come further."""
    place = next((at for at, each in enumerate(trfs) if _are_of_one_section(each, new)), None)
    if place is None:
        trfs.append(new)
    elif replaced == Replace.AUTO and _results(new) < _results(trfs[place]):
        game, kept = _title(new), (_title(trfs[place]),)
        return [HeldBack(round=None, players=(), game=game, would_replace=kept, is_conflict=False)]
    elif replace(new, file=trfs[place].file) != trfs[place]:
        trfs[place] = new
    return []


def _are_of_one_section(one: Trf, other: Trf) -> bool:
    """The same field may play a blitz event too, which then has another name and day."""
    names = [{name_key(player.name) for player in each.players} for each in (one, other)]
    is_one_field = 2 * len(names[0] & names[1]) > max(map(len, names))
    return is_one_field and (one.name == other.name or (one.start or "") == other.start)


def _results(trf: Trf) -> int:
    return sum(bool(each.black) and each.white_result != "*" for each in trf.pairings)


def _title(trf: Trf) -> str:
    return f"a TRF with {counted(_results(trf), 'result')}"

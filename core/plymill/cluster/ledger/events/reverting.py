"""Taking one edit back, and leaving the edits after it as they are."""

from dataclasses import fields, replace
from typing import Any, TypeVar

from plymill.cluster.ledger.events.content import Content, Setup, StoredGame
from plymill.events.merging import merged
from plymill.model.errors import ConflictError

Part = TypeVar("Part")
_WORDS = {"trfs": "the TRFs", "listed": "the rating lists", "searching": "the search"}


def reverted(before: Content, after: Content, now: Content) -> Content:
    """Return *now* without what led from *before* to *after*."""
    setup = _setup(before.setup, after.setup, now.setup)
    searched_as = {each.key: (each.game_id, before.setup.searching) for each in before.games}
    if setup.searching == now.setup.searching:
        searched_as |= {each.key: (each.game_id, now.setup.searching) for each in now.games}

    def with_its_search(game: StoredGame) -> StoredGame:
        game_id, searching = searched_as.get(game.key, (None, None))
        return replace(game, game_id=game_id if searching == setup.searching else None)

    return Content(setup, tuple(map(with_its_search, _games(before, after, now))))


def _setup(before: Setup, after: Setup, now: Setup) -> Setup:
    overrides = before.overrides
    if now.overrides != after.overrides:
        added, there = {*after.overrides} - {*before.overrides}, {*after.overrides, *now.overrides}
        dropped = (each for each in before.overrides if each not in there)
        overrides = (*dropped, *(each for each in now.overrides if each not in added))
    return _each_field(
        before,
        after,
        now,
        rules=_each_field(before.rules, after.rules, now.rules),
        overrides=overrides,
        conflicts=before.conflicts if now.conflicts == after.conflicts else now.conflicts,
    )


def _each_field(before: Any, after: Any, now: Part, **settled: object) -> Part:
    values = dict(settled)
    for name in (each.name for each in fields(before) if each.name not in settled):
        was, made, stands = (getattr(each, name) for each in (before, after, now))
        if was != made and stands != made:
            raise _changed_since(_WORDS.get(name, f"the {name.replace('_', ' ')}"))
        values[name] = stands if was == made else was
    undone: Part = type(before)(**values)
    return undone


def _games(before: Content, after: Content, now: Content) -> list[StoredGame]:
    was, made, stand = ([each.key for each in state.games] for state in (before, after, now))
    if made == stand:
        return list(before.games)
    added, removed = {*made} - {*was}, {*was} - {*made} - {*stand}
    kept = [each for each in now.games if each.key not in added]
    back = [each for each in before.games if each.key in removed]
    versions = [each.version for each in (*kept, *back)]
    found = merged(versions[: len(kept)], [versions[len(kept) :]], overrides=now.setup.overrides)
    if not added <= {*stand} or found.games != versions:
        raise _changed_since("the same games")
    return [*kept, *back]


def _changed_since(what: str) -> ConflictError:
    return ConflictError(f"A later edit has changed {what}. Undo that one first.")

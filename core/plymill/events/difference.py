"""What a corrected or added round has changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from plymill.events.report import Change, EventGame, EventReport

_PLAYER_FIGURES = ("name", "rating", "k", "rank", "points", "performance", "rating_change")
_TEAM_FIGURES = ("rank", "match_points", "game_points")
_GAME_FIGURES = ("result", "kind", "plies", "moves_checksum")
# These come with the engine's figures, and so would depend on the moment of asking.
_OF_THE_SEARCH = ("result_signal", "not_analysed")
# Other messages hold games' numbers, which shift when a round is corrected.
_OF_OVERRIDES = ("override", "unused_override")

_Figures = dict[str, dict[str, object]]
#: For a player's id in the earlier report, the one that has taken its place.
_Successors = Mapping[str | None, str]
#: Each fault's place and messages, by its round, its players' ids and its code.
_Messages = dict[tuple[int | None, tuple[str, ...], str], tuple[str, str]]


def difference(before: EventReport, after: EventReport) -> list[Change]:
    """Return the changes. A new name is told once, and not again for each game and fault."""
    successors = _successors(before, after)
    was, now = _players(before, successors), _players(after, {})
    renamed = {key for key in was.keys() & now.keys() if was[key]["name"] != now[key]["name"]}
    changes = []
    for subject, old, new in (
        ("game", _games(before, successors), _games(after, {})),
        ("team", _teams(before), _teams(after)),
        ("player", was, now),
    ):
        for key in {**new, **old}:
            name = str((new.get(key) or old[key])["name"])
            changes += [
                Change(subject=subject, name=name, what=what, before=first, after=second)
                for what, first, second in _differing(old.get(key), new.get(key))
                if what != "name" or subject == "player"
            ]
    return [*changes, *_fault_changes(_faults(before, successors), _faults(after, {}), renamed)]


def _successors(before: EventReport, after: EventReport) -> _Successors:
    """Find who has all the games of a player who has gone, since an id may come from a name."""
    seated, kept = dict(_seats(after)), {player.id for player in after.players}
    heirs: defaultdict[str, set[str | None]] = defaultdict(set)
    for seat, player in _seats(before):
        if player not in kept:
            heirs[player].add(seated.get(seat))
    return {gone: heir for gone, own in heirs.items() if len(own) == 1 and (heir := own.pop())}


def _seats(report: EventReport) -> Iterator[tuple[object, str]]:
    for game in report.games:
        if game.white_id and game.black_id:
            yield (game.round, game.moves_checksum, None, game.black_id), game.white_id
            yield (game.round, game.moves_checksum, game.white_id, None), game.black_id


def _fault_changes(old: _Messages, new: _Messages, renamed: set[str]) -> Iterator[Change]:
    for key in {**new, **old}:
        round, players, code = key
        if code == "override" and not round and len(players) == 1 and players[0] in renamed:
            continue
        name = (new.get(key) or old[key])[0]
        was, now = (each[key][1] if key in each else None for each in (old, new))
        if not (was and now) or (code in _OF_OVERRIDES and was != now):
            yield Change(subject="fault", name=name, what=code, before=was, after=now)


def _differing(
    old: dict[str, object] | None, new: dict[str, object] | None
) -> Iterator[tuple[str, str | None, str | None]]:
    if old and new:
        yield from (
            (what, _text(old[what]), _text(new[what])) for what in new if old[what] != new[what]
        )
    elif only := old or new:
        what = next(each for each in ("result", "points", "match_points") if each in only)
        figure = f"{what.replace('_', ' ')} {_text(only[what])}"
        yield ("removed", figure, None) if old else ("added", None, figure)


def _text(value: object) -> str | None:
    if isinstance(value, float):
        return f"{value:g}"
    return None if value is None else str(value)


def _games(report: EventReport, successors: _Successors) -> _Figures:
    seen: Counter[str] = Counter()
    games: _Figures = {}
    for game in report.games:
        white, black = (successors.get(each, each) for each in (game.white_id, game.black_id))
        seen[key := f"{game.round} {white} {black}"] += 1
        games[f"{key} {seen[key]}"] = {"name": _title(game)} | _of(game, _GAME_FIGURES)
    return games


def _title(game: EventGame) -> str:
    return _place(game.round, (game.white or "bye", game.black or "bye"))


def _players(report: EventReport, successors: _Successors) -> _Figures:
    players = {player.id: _of(player, _PLAYER_FIGURES) for player in report.players}
    for gone, heir in successors.items():
        # One who is merged into another is told as removed.
        if gone in players and heir not in players:
            players[heir] = players.pop(gone)
    return players


def _teams(report: EventReport) -> _Figures:
    return {
        f"{team.section} {team.name}": {"name": team.name} | _of(team, _TEAM_FIGURES)
        for team in report.teams
    }


def _of(part: object, names: tuple[str, ...]) -> dict[str, object]:
    return {name: getattr(part, name) for name in names}


def _faults(report: EventReport, successors: _Successors) -> _Messages:
    ids = {player.name: successors.get(player.id, player.id) for player in report.players}
    alike = defaultdict(list)
    for fault in report.faults:
        if fault.code not in _OF_THE_SEARCH:
            players = tuple(ids.get(name, name) for name in fault.players)
            alike[fault.round, players, fault.code].append(fault)
    return {
        key: (_place(own[0].round, own[0].players), " ".join(fault.message for fault in own))
        for key, own in alike.items()
    }


def _place(round: int | None, players: Sequence[str]) -> str:
    parts = (f"Round {round}" if round else "", " - ".join(players))
    return ": ".join(filter(None, parts)) or "The event"

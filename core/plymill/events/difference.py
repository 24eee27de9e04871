"""What a corrected or added round has changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from plymill.events.report import Change, EventGame, EventReport

_PLAYER_FIGURES = ("name", "rating", "k", "rank", "points", "performance", "rating_change")
_TEAM_FIGURES = ("rank", "match_points", "game_points")
_GAME_FIGURES = ("result", "kind", "plies", "moves_checksum")
# These come with the engine's figures, and so would depend on the moment of asking.
_OF_THE_SEARCH = ("result_signal", "not_analysed")
# Other messages hold games' numbers, which shift when a round is corrected.
_OF_OVERRIDES = ("override", "unused_override")

_Figures = dict[str, dict[str, object]]
#: By each fault's place and code.
_Messages = dict[tuple[str, str], str]


def difference(before: EventReport, after: EventReport) -> list[Change]:
    changes = []
    for subject, figures in (("game", _games), ("team", _teams), ("player", _players)):
        old, new = figures(before), figures(after)
        for key in {**new, **old}:
            name = str((new.get(key) or old[key])["name"])
            changes += [
                Change(subject=subject, name=name, what=what, before=was, after=now)
                for what, was, now in _differing(old.get(key), new.get(key))
            ]
    return [*changes, *_fault_changes(_faults(before), _faults(after))]


def _fault_changes(old: _Messages, new: _Messages) -> Iterator[Change]:
    for key in {**new, **old}:
        name, code = key
        if key not in old or key not in new or (code in _OF_OVERRIDES and old[key] != new[key]):
            yield Change(
                subject="fault", name=name, what=code, before=old.get(key), after=new.get(key)
            )


def _differing(
    old: dict[str, object] | None, new: dict[str, object] | None
) -> Iterator[tuple[str, str | None, str | None]]:
    if old and new:
        yield from (
            (what, _text(old[what]), _text(new[what])) for what in new if old[what] != new[what]
        )
    elif only := old or new:
        what = next(each for each in ("result", "points", "match_points") if each in only)
        yield what, _text(old and old[what]), _text(new and new[what])


def _text(value: object) -> str | None:
    if isinstance(value, float):
        return f"{value:g}"
    return None if value is None else str(value)


def _games(report: EventReport) -> _Figures:
    seen: Counter[str] = Counter()
    games: _Figures = {}
    for game in report.games:
        seen[key := f"{game.round} {game.white_id} {game.black_id}"] += 1
        games[f"{key} {seen[key]}"] = {"name": _title(game)} | _of(game, _GAME_FIGURES)
    return games


def _title(game: EventGame) -> str:
    return _place(game.round, (game.white or "bye", game.black or "bye"))


def _players(report: EventReport) -> _Figures:
    return {player.id: _of(player, _PLAYER_FIGURES) for player in report.players}


def _teams(report: EventReport) -> _Figures:
    return {team.name: {"name": team.name} | _of(team, _TEAM_FIGURES) for team in report.teams}


def _of(part: object, names: tuple[str, ...]) -> dict[str, object]:
    return {name: getattr(part, name) for name in names}


def _faults(report: EventReport) -> _Messages:
    messages: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for fault in report.faults:
        if fault.code not in _OF_THE_SEARCH:
            messages[_place(fault.round, fault.players), fault.code].append(fault.message)
    return {key: " ".join(own) for key, own in messages.items()}


def _place(round: int | None, players: Sequence[str]) -> str:
    parts = (f"Round {round}" if round else "", " - ".join(players))
    return ": ".join(filter(None, parts)) or "The event"

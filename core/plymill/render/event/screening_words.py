"""The screening's sentences, the same in every format. None of them accuses."""

from plymill.events.screening.report import (
    Conditions,
    Exclusion,
    Mark,
    Screening,
    ScreeningRow,
    TellingMove,
    Test,
    Unmeasured,
)
from plymill.model.text import counted
from plymill.planning.passes import Sweep
from plymill.planning.presets import PRESETS

TITLE = "Fair-play screening"
CONFIDENTIAL = "For the chief arbiter alone. Do not publish it or post it with the standings."
CAUTION = (
    "This says where to look, and is no evidence against anyone: improving players and good weeks "
    "also score high. A low score clears nobody, since help on a few moves hardly shows."
)
LEGEND = (
    "Match is the share of moves that are the engine's first choice. Loss is the scaled evaluation "
    "lost a move, in hundredths. Finds is the share of moves that are sound but look worse at a "
    "glance. Each stands beside what the player's rating usually does in the same positions. z "
    "joins them: 0 is usual, and 19 honest players in 20 are between -2 and 2."
)
FLAGGED = "worth a closer look"
# About one honest player in forty passes it.
HIGH_Z = 2
HIGH_Z_CHANCE = 0.02275

WHERE: dict[Test, str] = {
    "all_moves": "",
    "critical_moves": " in critical moves",
    "some_games": " in some games",
}
MARKS: dict[Mark, str] = {
    "unrated": "unrated",
    "likely_underrated": "likely underrated",
    "chess960": "Chess960",
}


def remarks(player: ScreeningRow | Unmeasured) -> list[str]:
    marks = [MARKS[mark] for mark in player.marks]
    if isinstance(player, Unmeasured):
        return ["not enough data" if player.reason == "too_few_moves" else "no baseline", *marks]
    return [f"{FLAGGED}{WHERE[test]}" for test in player.flagged_by[:1]] + marks


def particulars(screening: Screening, row: ScreeningRow) -> str:
    """Return what stands above a player's games."""
    said = []
    if row.compared_with != row.rating:
        said.append(f"Compared with players rated {row.compared_with}.")
    further = {"the critical moves": row.z_critical, "the best three games": row.z_games}
    if scores := [f"{z:+z.1f} in {part}" for part, z in further.items() if z is not None]:
        said.append(
            f"z is {' and '.join(scores)}, where a flag needs {screening.further_threshold}."
        )
    if clock := row.clock:
        said.append(
            f"The usual easy move took {clock.easy:.0f} s, and the hard {clock.hard:.0f} s."
        )
    return " ".join(said)


def occasion(screening: Screening, row: ScreeningRow, move: TellingMove) -> str:
    game = next(each for each in screening.games[row.key] if each.index == move.index)
    return f"{f'Round {game.round}, a' if game.round else 'A'}gainst {game.opponent}"


def rarity(move: TellingMove) -> str:
    took = "" if move.seconds is None else f" It took {move.seconds:.0f} s."
    return f"About {max(1, round(move.chance))}% of such players find it.{took}"


def interval(row: ScreeningRow) -> str:
    return f"{row.z_low:+z.1f} to {row.z_high:+z.1f}"


def finding(screening: Screening) -> str:
    flagged, measured = sum(row.flagged for row in screening.rows), len(screening.rows)
    if not measured:
        return "No player could be measured."
    subject = f"{flagged:,}" if flagged else "None"
    verb = "are" if flagged > 1 else "is"
    return f"{subject} of the {counted(measured, 'player')} measured {verb} {FLAGGED}."


def explanation(screening: Screening) -> str:
    """Return what stands beside the finding."""
    return _chance(screening) if screening.rows else _why_nobody(screening)


def _why_nobody(screening: Screening) -> str:
    reasons = {player.reason for player in screening.unmeasured}
    if screening.baseline and screening.baseline.kind == "unsuited":
        return "No baseline fits these games."
    if "unrated" in reasons:
        return "Those who have enough moves are unrated, and no baseline serves for them."
    rules, most = screening.rules, max((each.moves for each in screening.unmeasured), default=0)
    games = max((each.games for each in screening.unmeasured), default=0)
    return (
        f"A player needs {rules['least_moves']} moves that count, from at least "
        f"{rules['least_games']} games. Nobody here has more than {counted(most, 'move')} or "
        f"{counted(games, 'game')}."
    )


def _chance(screening: Screening) -> str:
    high = sum(row.z >= HIGH_Z for row in screening.rows)
    return (
        f"In a field of this size a flag needs z of {screening.threshold:.2f}, or "
        f"{screening.further_threshold:.2f} in the critical moves or the best three games alone. "
        "Chance would give a false flag at one event in twenty. It would "
        f"put {HIGH_Z_CHANCE * len(screening.rows):.1f} players at z of {HIGH_Z} or more; here "
        f"there {'is' if high == 1 else 'are'} {high:,}."
    )


def exclusion_names(screening: Screening) -> dict[Exclusion, str]:
    rules = screening.rules
    return {
        "opening": f"first {rules['opening_moves']} moves, or theory",
        "decided": f"decided by over {rules['decided_centipawns'] / 100:g} pawns",
        "forced": "only legal move",
        "repeated": "repeated position",
        "suspect_last_move": "suspect last move",
        "unevaluated": "not evaluated",
        "unlike_game": "other variant or search",
    }


def exclusions(screening: Screening) -> list[tuple[str, str]]:
    """Return each reason for leaving something out, and how much it left out."""
    games = screening.excluded_games
    moves = sum(player.moves for player in screening.players)
    return [
        ("Counted", counted(moves, "move")),
        *(
            (name.capitalize(), counted(screening.excluded_moves.get(reason, 0), "move"))
            for reason, name in exclusion_names(screening).items()
        ),
        ("No moves, or unfinished", counted(games.forfeit, "game")),
        ("Other time control", counted(games.other_time_control, "game")),
        ("Duplicate or void", counted(games.duplicate, "game")),
        ("Failed analysis", counted(games.failed_analysis, "game")),
    ]


def provenance(screening: Screening) -> list[tuple[str, str]]:
    """Return all that is needed to get the same figures again."""
    facts = [("Input", screening.checksum)]
    if conditions := screening.conditions:
        facts += [
            ("Engine", ", ".join(filter(None, (conditions.engine, conditions.network)))),
            ("Search", f"{conditions.preset}, plan {conditions.plan}{_limit(conditions)}"),
            (
                "Games",
                f"{conditions.time_control} time control{', Chess960' * conditions.chess960}",
            ),
        ]
    if used := screening.baseline:
        sample = used.sample
        size = f"{counted(sample.games, 'game')} by {counted(sample.players, 'player')}"
        ratings = f"rated {sample.lowest_rating} to {sample.highest_rating}"
        facts.append(("Baseline", f"{used.name}: {size} {ratings}; version {used.version}"))
    rules = screening.rules
    needs = f"{rules['least_moves']} moves from {rules['least_games']} games"
    return [*facts, ("Rules", f"z needs {needs}; a move's loss is at most {rules['loss_cap']}")]


def _limit(conditions: Conditions) -> str:
    """Say what the preset's first search of each position was limited by."""
    preset = PRESETS.get(conditions.preset)
    if not (preset and preset.version == conditions.plan):
        return ""
    sweep = preset.passes[0]
    assert isinstance(sweep, Sweep)
    return f" ({'at least ' * preset.reconciles}{sweep.effort.nodes:,} nodes a position)"

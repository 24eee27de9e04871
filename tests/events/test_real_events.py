from collections import Counter

from tests.events.building import by_name, faults, report_of
from tests.support import SHARED, needs_shared

pytestmark = needs_shared


def real(name, **rules):
    return report_of((SHARED / "data" / "events" / name).read_text(encoding="utf-8"), **rules)


def test_the_candidates_stand_as_published_and_other_tiebreaks_swap_places():
    def surnames(tiebreaks):
        report = real("round-robin-candidates-2022.pgn", tiebreaks=tiebreaks)
        return [player.name.partition(",")[0] for player in report.players]

    assert surnames("")[2:] == ["Radjabov", "Nakamura", "Caruana", "Firouzja", "Duda", "Rapport"]
    assert surnames("wins")[2:4] == ["Nakamura", "Radjabov"]
    assert surnames("de,sb")[6:] == ["Rapport", "Duda"]


def test_biels_byes_forfeits_and_withdrawals_are_told_apart():
    report = real("open-biel-2025.pgn")

    counts = Counter(fault.code for fault in report.faults)
    assert (len(report.players), report.teams, counts["bye"], counts["withdrawal"]) == (
        112,
        (),
        9,
        12,
    )
    assert [fault.game + 1 for fault in faults(report, "forfeit")] == [113, 169, 378, 435]
    assert [fault.game + 1 for fault in faults(report, "odd_date")] == [113, 169]
    assert {fault.severity for fault in report.faults} == {"note"}
    assert report.games[492].kind == "played"
    assert "bye" not in by_name(report)


def test_the_chess960_open_is_rapid_unrated_and_has_one_copied_game():
    report = real("chess960-biel-2025.pgn")

    assert report.time_control == "rapid"
    assert {player.rating_change for player in report.players} == {None}
    assert [fault.game + 1 for fault in faults(report, "same_moves")] == [161, 188]

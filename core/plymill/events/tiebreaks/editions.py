"""The editions of FIDE's tie-break rules. They differ in how unplayed rounds count."""

from plymill.events.choices import Edition


def edition_on(date: str | None) -> Edition:
    """Return the edition for an event that begins on a PGN's *date*, or else the newest.

    >>> str(edition_on("2026.02.28"))
    'of September 2023 to February 2026'
    """
    if date and date < "2023.09.01":
        return Edition.BEFORE_2023
    return Edition.OF_2023 if date and date < "2026.03.01" else Edition.OF_2026


#: How each counts the unplayed rounds of a Swiss.
UNPLAYED_IN_WORDS = {
    Edition.BEFORE_2023: (
        "One's own unplayed round is a game against a virtual opponent, who starts it level and "
        "draws every later round. For opponents, every unplayed round is a draw."
    ),
    Edition.OF_2023: (
        "One's own unplayed round is a game against one's own final score. For opponents, each "
        "round after a withdrawal is a draw. A cut takes a round that one chose to miss first."
    ),
    Edition.OF_2026: (
        "One's own unplayed round is a game against one's own final score, held to a draw in every "
        "round or, for a forfeit, to the opponent's score. For opponents, each round after a "
        "withdrawal is a draw. A cut takes a round that one chose to miss first."
    ),
}

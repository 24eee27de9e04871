"""Events as TRFs, written as a crosstable: a line for each player, and 2w1 for a win against 2."""

import re

from plymill.events.build import build_report
from plymill.events.inputs import Inputs
from plymill.events.rule_options import with_options
from plymill.events.rules import Rules
from plymill.reading.trf.read import read_trf

SWISS, ROUND_ROBIN = "092 Swiss\n", "092 Round Robin\n"


def line(number, cells, rating=2000, title="", federation="", sex="", born=""):
    rounds = ""
    for cell in cells.split():
        opponent, color, result = re.fullmatch("([0-9]*)([wb]?)(.)", cell).groups()
        rounds += f"  {opponent or '0000':>4} {color or '-'} {result.strip('*'):1}"
    return (
        f"001 {number:4} {sex:1}{title:>3} {f'P{number}':33} {rating or '':>4} {federation:3} "
        f"{'':11} {born:<10}{'':10}{rounds}\n"
    )


def crosstable(rows):
    """Each player is rated 100 below the one before."""
    rows = enumerate(rows.strip().splitlines(), 1)
    return "".join(line(number, cells, 2500 - 100 * number) for number, cells in rows)


def report_from(trf, start="2026/06/01", **options):
    text = f"042 {start}\n{trf}" if start else trf
    return build_report(Inputs(rules=with_options(Rules(), options), trfs=[read_trf([text])]))


def numbered(entrants):
    return sorted(entrants, key=lambda each: each.start_number)


def teams_trf(count, matches, boards=2):
    """*matches* has, by round, such words as 1-2:1= for a win and a draw by team 1 against 2."""
    cells = {number: ["Z"] * len(matches) for number in range(1, count * boards + 1)}
    for round, words in enumerate(matches):
        for home, away, results in re.findall(r"([0-9])-([0-9]):(\S+)", words):
            for board, result in enumerate(results, 1):
                ours, theirs = ((int(team) - 1) * boards + board for team in (home, away))
                cells[ours][round] = f"{theirs}{'bw'[board % 2]}{result}"
                other = result.translate(str.maketrans("10+-", "01-+"))
                cells[theirs][round] = f"{ours}{'wb'[board % 2]}{other}"
    text = "".join(line(number, " ".join(own)) for number, own in cells.items())
    for team in range(count):
        members = " ".join(f"{team * boards + board:4}" for board in range(1, boards + 1))
        text += f"013 {f'T{team + 1}':32}{members}\n"
    return text

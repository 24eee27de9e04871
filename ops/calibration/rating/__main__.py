"""The command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ops.calibration.rating.fit import calibrated
from ops.calibration.rating.report import show_errors
from ops.calibration.rating.samples import moves_of, rows_of, samples_of
from ops.script import games_in, run
from plymill.model.choices import RatingScale


def _files(help: str) -> Any:
    return typer.Option(exists=True, dir_okay=False, help=f"{help} Repeat it for more files.")


def calibrate(
    lichess: Annotated[list[Path], _files("Games with Lichess's ratings.")],
    chesscom: Annotated[list[Path], _files("Games with Chess.com's ratings.")],
    fide: Annotated[list[Path], _files("Games with FIDE ratings.")],
    leave_out: Annotated[list[Path] | None, _files("Games that stay out of the fit.")] = None,
    output: Annotated[Path | None, typer.Option("-o", help="Where to write the constants.")] = None,
) -> None:
    """Fit the rating estimate, and print its errors on what each fit has not seen.

    Games need Elo tags, and a Source or Event tag. Those without evaluations teach habits.
    Give some of the same games under other searches too, and each search is equated.
    """
    unwanted = {moves_of(game) for game in games_in(leave_out or ())}
    rows = rows_of(
        sample
        for scale, files in zip(RatingScale, (lichess, chesscom, fide), strict=True)
        for sample in samples_of(games_in(files), scale)
        if sample.moves not in unwanted
    )
    found = calibrated(rows)
    for scale in RatingScale:
        show_errors(rows, found, scale)
    if output:
        output.write_text(found.constants.model_dump_json(indent=1) + "\n")


if __name__ == "__main__":
    run(calibrate)

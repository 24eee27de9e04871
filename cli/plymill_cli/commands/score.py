"""`plymill score`: reports from the evaluations that games already carry."""

import typer

from plymill.model.choices import DEFAULT_MODEL
from plymill_cli.inputs import Files, Most, Since, read_inputs, with_bounds
from plymill_cli.output import (
    FormatOption,
    ModelOption,
    MovesOption,
    OutputOption,
    check_output,
    choose_format,
    write_reports,
)


def score(
    files: Files,
    since: Since = None,
    most: Most = None,
    model: ModelOption = DEFAULT_MODEL,
    format: FormatOption = None,
    output: OutputOption = None,
    moves: MovesOption = False,
) -> None:
    """Score games that already carry evaluations, without an engine."""
    from plymill.model.record import Report
    from plymill.scoring.score import score_as_read

    files = with_bounds(files, since, most)
    chosen = choose_format(format, output)
    check_output(output, files)
    reports = (
        Report(score_as_read(game, index, model), game.annotations)
        for index, game in enumerate(read_inputs(files))
    )
    raise typer.Exit(write_reports(reports, chosen, output, per_move=moves))

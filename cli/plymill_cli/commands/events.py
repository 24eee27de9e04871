"""`plymill event` and `baseline`: a tournament's report, and an organiser's own baseline."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plymill.events.choices import EventFormat, Replace, System, TableName
from plymill.model.choices import Format, PresetName
from plymill.model.errors import InputError
from plymill.model.text import printable
from plymill.ratings.fide import TimeControl
from plymill_cli import options
from plymill_cli.inputs import open_sources, read_inputs
from plymill_cli.messages import Outcome, say
from plymill_cli.options import choice, flag, output_format
from plymill_cli.output import check_output, format_of, write_text
from plymill_cli.resources import open_backend

if TYPE_CHECKING:
    from plymill.events.report import EventReport

RULES, CORRECTIONS, SCREENING = "The event", "Corrections", "Screening"
# Far above the report of the biggest event.
MAX_REPORT_BYTES = 256 << 20


def _option(panel: str, help: str, metavar: str = "FILE") -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=panel)


def event(
    context: typer.Context,
    files: options.Files,
    format: Annotated[EventFormat | None, output_format(EventFormat)] = None,
    output: options.Output = None,
    table: Annotated[
        list[TableName] | None, choice(TableName, "Give only this table. It may be repeated.")
    ] = None,
    no_engine: Annotated[bool, flag("--no-engine", "Leave out all that needs a search.")] = False,
    name: Annotated[
        str | None, _option(RULES, "By default, the commonest Event tag.", "TEXT")
    ] = None,
    tiebreaks: Annotated[
        str | None, _option(RULES, "FIDE's codes in order, as in DE,BH-C1,SB.", "LIST")
    ] = None,
    system: Annotated[
        System | None, choice(System, "By default, as the pairings suggest.", panel=RULES)
    ] = None,
    time_control: Annotated[
        TimeControl | None,
        choice(TimeControl, "By default, as the tags or the name suggest.", panel=RULES),
    ] = None,
    overrides: Annotated[
        Path | None, _option(CORRECTIONS, "A CSV file of names, ratings, K, results and byes.")
    ] = None,
    starter: Annotated[
        Path | None, _option(CORRECTIONS, "Write an overrides file to fill in.")
    ] = None,
    compare: Annotated[
        Path | None, _option(CORRECTIONS, "Tell what has changed since this JSON report.")
    ] = None,
    update: Annotated[
        str | None, _option(CORRECTIONS, "Add the games to this event on the server.", "ID")
    ] = None,
    replace: Annotated[
        Replace,
        choice(
            Replace,
            "With --update: which games are replaced. With auto, those that the same players had "
            "in the same round.",
            panel=CORRECTIONS,
        ),
    ] = Replace.AUTO,
    screen: Annotated[
        bool, flag("--screen", "Screen for fair play, by default with quick.", SCREENING)
    ] = False,
    screening_output: Annotated[
        Path | None, _option(SCREENING, "The chief arbiter's report. By default, NAME.screening.*.")
    ] = None,
    baseline: Annotated[
        Path | None, _option(SCREENING, "Your own, from `plymill baseline`.")
    ] = None,
    preset: options.Preset = None,
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Check a tournament's games, and give its standings, rating changes and quality of play."""
    from plymill.events.overrides import MAX_BYTES, read_overrides
    from plymill.events.rules import Rules, parse_tiebreaks
    from plymill.events.screening.baseline import MAX_BASELINE_BYTES, read_baseline
    from plymill.local.protocol import EventRequest
    from plymill.planning.order import Order
    from plymill_cli.event_output import EventOutput
    from plymill_cli.progress import Meter

    has_effort = bool(preset or depth or nodes)
    if no_engine and (screen or has_effort):
        raise InputError("--no-engine goes with none of --screen, --preset, --depth and --nodes.")
    if (baseline or screening_output) and not screen:
        raise InputError("--baseline and --screening-output go with --screen.")
    if update and not server:
        raise InputError("--update goes with --server. Here, give all the files again.")
    if update and (no_engine or has_effort):
        raise InputError("An event on a server is searched as it was when it was made.")
    if screen and not has_effort:
        preset = PresetName.QUICK
    rules = Rules(name and printable(name), parse_tiebreaks(tiebreaks or ""), system, time_control)
    request = EventRequest(
        rules=rules,
        order=None if no_engine else Order(preset=preset, depth=depth, nodes=nodes),
        overrides=read_overrides(_read(overrides, MAX_BYTES)) if overrides else None,
        baseline=read_baseline(_read(baseline, MAX_BASELINE_BYTES)) if baseline else None,
        sources=open_sources(files),
        event_id=update,
        replace=replace,
    )
    earlier = _read_report(compare) if compare else None
    out = EventOutput(
        [*files, *filter(None, (overrides, baseline))],
        format,
        output,
        table or (),
        screen=screen,
        screening_output=screening_output,
        starter_output=starter,
        compared=compare,
    )
    meter = Meter()
    with open_backend(context) as backend:
        opened = backend.open_event(request, meter)
        report = opened.report()
        out.begin(report, opened.overrides(), earlier or opened.earlier)
        if report.search:
            with meter.shown():
                opened.wait()
            report = opened.report()
        raise typer.Exit(out.finish(report, opened.screening() if screen else None))


def _read(path: Path, limit: int) -> bytes:
    """Return the file, or enough of it to show that it is past *limit*."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def _read_report(path: Path) -> "EventReport":
    from pydantic import ValidationError

    from plymill.events.report import EventReport
    from plymill.reading.text import decode

    content = _read(path, MAX_REPORT_BYTES)
    try:
        return EventReport.model_validate_json("".join(decode([content])))
    except ValidationError as error:
        raise InputError(f"{path} is not what `plymill event --format json` writes.") from error


def baseline(
    files: options.Files,
    time_control: Annotated[
        TimeControl, choice(TimeControl, "That of the games.")
    ] = TimeControl.STANDARD,
    name: Annotated[
        str, typer.Option(metavar="TEXT", help="What reports call it.")
    ] = "your own events",
    output: options.Output = None,
) -> None:
    """Fit a baseline for `event --screen` to the records that `analyse` made of earlier events."""
    from plymill.events.screening.own_baseline import baseline_of

    format_of(output, [Format.JSON])
    check_output(output, files)
    outcome = Outcome(names_faults=True)
    fitted = baseline_of(outcome.counting_games(read_inputs(files)), time_control, name)
    write_text([fitted.as_text()], output)
    sample, conditions = fitted.sample, fitted.conditions
    say(
        f"Fitted for {conditions.engine}, {conditions.preset} and {time_control} games, on "
        f"{sample.moves:,} moves by {sample.players:,} players rated {sample.lowest_rating} to "
        f"{sample.highest_rating}, from {sample.games:,} of the {outcome.games:,} games."
    )
    if sample.games < outcome.games:
        say("The rest are repeats, unrated, too short, or not searched as most were.")
    raise typer.Exit(outcome.finish())

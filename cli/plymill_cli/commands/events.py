"""`plymill event` and `baseline`: a tournament's report, and an organiser's own baseline."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from plymill.events.choices import EventFormat, NormEvent, Replace, System, TableName
from plymill.model.choices import Format, PresetName
from plymill.model.errors import InputError
from plymill.ratings.fide import TimeControl
from plymill_cli import options
from plymill_cli.inputs import STANDARD_INPUT, open_sources, read_inputs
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
    files: Annotated[
        list[Path] | None,
        options.files(
            "Games as PGN or JSON, the pairing program's TRF and FIDE's rating list, packed or "
            "not; folders of them; - for standard input; the address of a Lichess broadcast."
        ),
    ] = None,
    format: Annotated[EventFormat | None, output_format(EventFormat)] = None,
    output: options.Output = None,
    table: Annotated[
        list[TableName] | None, choice(TableName, "Give only this table. It may be repeated.")
    ] = None,
    section: Annotated[
        str | None, typer.Option(metavar="NAME", help="Give only this section's tables.")
    ] = None,
    no_engine: Annotated[bool, flag("--no-engine", "Leave out all that needs a search.")] = False,
    watch: Annotated[
        bool, flag("--watch", "Follow the files or the broadcast during play, until Ctrl-C.")
    ] = False,
    name: Annotated[
        str | None, _option(RULES, "By default, the commonest Event tag.", "TEXT")
    ] = None,
    tiebreaks: Annotated[
        str | None, _option(RULES, "FIDE's codes in order, as in BH-C1,ARO-C1.", "LIST")
    ] = None,
    team_tiebreaks: Annotated[
        str | None, _option(RULES, "Those of teams, after match points: EDE,EMGSB-C1.", "LIST")
    ] = None,
    scoring: Annotated[
        str | None, _option(RULES, "The points for a win, a draw and a loss: 3-1-0.", "POINTS")
    ] = None,
    match_scoring: Annotated[
        str | None, _option(RULES, "The same for a match of teams. By default 2-1-0.", "POINTS")
    ] = None,
    prizes: Annotated[
        str | None, _option(RULES, "As in 'open: 500 300; U1800: 100; women U16: 50'.", "TEXT")
    ] = None,
    norm_event: Annotated[
        NormEvent | None, choice(NormEvent, "Where FIDE eases the rules on norms.", panel=RULES)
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
        str | None,
        _option(CORRECTIONS, "Edit this event on the server, or only report on it.", "ID"),
    ] = None,
    replace: Annotated[
        Replace,
        choice(
            Replace,
            "What the games replace. With auto, only their own earlier versions.",
            panel=CORRECTIONS,
        ),
    ] = Replace.AUTO,
    preview: Annotated[
        bool, flag("--preview", "With --update: only tell what would change.", CORRECTIONS)
    ] = False,
    undo: Annotated[
        str | None, _option(CORRECTIONS, "With --update: take back this edit.", "N|last")
    ] = None,
    history: Annotated[
        bool, flag("--history", "With --update: list the event's edits.", CORRECTIONS)
    ] = False,
    screen: Annotated[
        bool,
        flag(
            "--screen",
            "Screen for fair play. The default preset is then quick, or the baseline's.",
            SCREENING,
        ),
    ] = False,
    screening_output: Annotated[
        Path | None, _option(SCREENING, "The chief arbiter's report. By default, NAME.screening.*.")
    ] = None,
    baseline: Annotated[
        Path | None, _option(SCREENING, "Your own, from `plymill baseline`.")
    ] = None,
    rating_scale: options.Scale = None,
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
    from plymill.events.rule_options import with_options
    from plymill.events.rules import Rules
    from plymill.events.screening.baseline import MAX_BASELINE_BYTES, read_baseline
    from plymill.local.protocol import EventRequest
    from plymill.planning.order import Order, order_named
    from plymill_cli import event_session
    from plymill_cli.event_display import Display
    from plymill_cli.event_output import EventOutput, event_format

    has_effort = bool(preset or depth or nodes)
    _check_options(context.params, has_effort)
    screening_goes_by = (screening_output, None) if screening_output else (output, format)
    if screen and event_format(*screening_goes_by) == EventFormat.TRF:
        raise InputError("A TRF cannot hold a screening. Name a file with --screening-output.")
    own = read_baseline(_read(baseline, MAX_BASELINE_BYTES)) if baseline else None
    order = Order(preset=preset, depth=depth, nodes=nodes)
    if screen and not has_effort:
        # Then the screening finds all or much of its search done.
        order = order_named(own.preset.name if own and own.preset else PresetName.QUICK)
    is_searched = has_effort if update else not no_engine
    request = EventRequest(
        rules=with_options(Rules(), context.params),
        order=order if is_searched else None,
        overrides=read_overrides(_read(overrides, MAX_BYTES)) if overrides else None,
        baseline=own,
        sources=[] if watch else open_sources(files or [], is_event=True),
        event_id=update,
        replace=replace,
        is_preview=preview,
        undo=_edit_named(undo),
    )
    earlier = _read_report(compare) if compare else None
    out = EventOutput(
        [*(files or [STANDARD_INPUT]), *filter(None, (overrides, baseline))],
        format,
        output,
        table or (),
        screen=screen,
        screening_output=screening_output,
        starter_output=starter,
        compared=compare,
    )
    with open_backend(context) as backend:
        if history:
            status = event_session.list_edits(backend, request)
        elif watch:
            shown = Display(event_format(output, format), output, table or (), section)
            status = event_session.follow(backend, request, files or [], shown)
        else:
            status = event_session.report(backend, request, out, earlier, section, screen=screen)
    raise typer.Exit(status)


def _check_options(given: dict[str, Any], has_effort: bool) -> None:
    def refuse(options: Iterable[str], reason: str) -> None:
        if name := next((each for each in options if given[each]), None):
            raise InputError(f"--{name.replace('_', '-')} {reason}")

    if not (given["files"] or given["update"]) or (given["watch"] and not given["files"]):
        raise InputError("Give the event's files.")
    if given["no_engine"] and (given["screen"] or has_effort):
        raise InputError("--no-engine goes with none of --screen, --preset, --depth and --nodes.")
    if not given["screen"]:
        refuse(("baseline", "screening_output"), "goes with --screen.")
    if not given["server"]:
        refuse(["update"], "goes with --server. Here, give all the files again.")
    if given["update"]:
        refuse(["no_engine"], "is for a new event. To stop a search, undo it or cancel its batch.")
    else:
        refuse(("preview", "undo", "history"), "goes with --update, for an event on a server.")
    if given["watch"]:
        refuse(("screen", "starter", "compare", "preview", "history"), "does not go with --watch.")
        if given["replace"] in (Replace.ALL, Replace.ROUNDS):
            raise InputError("--watch sends only what has changed, so it replaces no whole rounds.")


def _edit_named(text: str | None) -> int | Literal["last"] | None:
    if text is None or text == "last":
        return None if text is None else "last"
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and int(text)):
        raise InputError("--undo takes an edit's number, as --history lists it, or last.")
    return int(text)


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
        TimeControl | None,
        choice(TimeControl, "That of the games. By default, what they show, or standard."),
    ] = None,
    name: Annotated[
        str, typer.Option(metavar="TEXT", help="What reports call it.")
    ] = "your own events",
    output: options.Output = None,
) -> None:
    """Fit a baseline for `event --screen` to the records that `analyse` made of earlier events."""
    from plymill.events.screening.notes import VENUES
    from plymill.events.screening.own_baseline import baseline_of

    format_of(output, [Format.JSON])
    check_output(output, files)
    outcome = Outcome(names_faults=True)
    fitted = baseline_of(outcome.counting_games(read_inputs(files)), time_control, name)
    write_text([fitted.as_text()], output)
    sample, conditions = fitted.sample, fitted.conditions
    say(
        f"Fitted for {conditions.engine}, {conditions.preset} and {conditions.time_control} games "
        f"with {VENUES[conditions.venue or 'fide']}, on "
        f"{sample.moves:,} moves by {sample.players:,} players rated {sample.lowest_rating} to "
        f"{sample.highest_rating}, from {sample.games:,} of the {outcome.games:,} games."
    )
    if sample.games < outcome.games:
        say("The rest are repeats, unrated, too short, at another pace, or searched otherwise.")
    raise typer.Exit(outcome.finish())

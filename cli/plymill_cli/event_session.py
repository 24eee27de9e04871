"""What `plymill event` does with an event: report on it once, list its edits, or follow it."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from plymill.events.history import ADVICE, Edit
from plymill.events.report import EventReport
from plymill.local.protocol import Backend, EventRequest, Observer, OpenEvent
from plymill.model.errors import InputError, QuotaError, UnavailableError
from plymill.reading.read import Source
from plymill.render.event.edits import history_table
from plymill.render.event.formats import changes_text
from plymill_cli.event_display import Display
from plymill_cli.event_output import EventOutput
from plymill_cli.messages import ALL_WELL, NAMED_FAULTS, SOME_FAILED, say
from plymill_cli.output import write_text
from plymill_cli.progress import Meter

LOOK_SECONDS = 1.0


def report(
    backend: Backend,
    request: EventRequest,
    out: EventOutput,
    earlier: EventReport | None,
    section: str | None,
    *,
    screen: bool,
) -> int:
    """Make or edit the event, give its report unless this is a preview, and return the status."""
    meter = Meter()
    event = backend.open_event(request, meter)
    _tell_of_edits(event, request)
    if request.is_preview:
        say("This was a preview. The event is as it was.")
        conflicts = (each.is_conflict for edit in event.edits for each in edit.held_back)
        return SOME_FAILED if any(conflicts) else ALL_WELL
    found = event.report().only_section(section)
    out.begin(found, event.overrides(), earlier and earlier.only_section(section))
    if found.search:
        with meter.shown():
            event.wait()
        found = event.report().only_section(section)
    if not screen:
        return out.finish(found, None)
    say("Screening. Its baseline may need a search of its own.")
    with meter.shown():
        screening = event.screening()
    return out.finish(found, screening)


def list_edits(backend: Backend, request: EventRequest) -> int:
    event = backend.open_event(request, Meter())
    _tell_of_edits(event, request)
    write_text(history_table(event.history()).text(), None)
    return ALL_WELL


def _tell_of_edits(event: OpenEvent, request: EventRequest) -> None:
    for edit in event.edits:
        if request.event_id and (edit.revision or request.is_preview):
            say(changes_text(edit.changes))
            say(f"Games that are new or changed, and so are searched: {edit.queued_games:,}.")
        if request.event_id and edit.revision:
            say(f"That is edit {edit.revision}. To take it back: --undo {edit.revision}")
        _tell_of_held_back(edit)
    is_idle = event.edits and not any(each.revision for each in event.edits)
    if request.event_id and is_idle and not request.is_preview:
        say("Nothing has changed.")


def _tell_of_held_back(edit: Edit) -> None:
    for each in edit.held_back[:NAMED_FAULTS]:
        say(each.message)
    if (more := len(edit.held_back) - NAMED_FAULTS) > 0:
        say(f"The same goes for {more:,} more games.")
    if any(each.is_conflict for each in edit.held_back):
        say(ADVICE)


class _Quiet(Observer):
    """A search that starts anew with each move has no progress worth showing."""

    def on_message(self, text: str) -> None:
        say(text)


def follow(backend: Backend, request: EventRequest, names: Sequence[Path], display: Display) -> int:
    """Take in what changes until Ctrl-C, and return the status of the last report."""
    from plymill.reading.following import Follower

    with (
        suppress(KeyboardInterrupt),
        Follower(names, say, [display.file] if display.file else []) as follower,
    ):
        say("Following the event. Ctrl-C stops.")
        event = _open_on_first_games(backend, request, follower.changes)
        display.show(event.report())
        unsent: list[Source] = []
        is_away = False
        while True:
            time.sleep(LOOK_SECONDS)
            # While a server is away, changes wait with the follower, which keeps only the latest.
            unsent = unsent or follower.changes()
            try:
                _step(event, unsent, display)
                is_away = False
            except (UnavailableError, QuotaError) as error:
                if not is_away:
                    say(f"{error} Trying again.")
                is_away = True
    faults = display.shown.faults if display.shown else ()
    return SOME_FAILED if any(each.severity == "error" for each in faults) else ALL_WELL


def _open_on_first_games(
    backend: Backend, request: EventRequest, changes: Callable[[], list[Source]]
) -> OpenEvent:
    while not (sources := changes()):
        time.sleep(LOOK_SECONDS)
    event = backend.open_event(replace(request, sources=sources), _Quiet())
    _tell_of_edits(event, request)
    return event


def _step(event: OpenEvent, unsent: list[Source], display: Display) -> None:
    has_news = bool(unsent)
    # One by one, so that a file which cannot be read leaves no rejected game behind.
    while unsent:
        try:
            held_back = event.add(unsent[:1]).held_back
        except InputError as error:
            say(f"Passed over until it changes. {error}")
        else:
            # While files are rewritten, earlier copies of their games are to be expected.
            _tell_of_held_back(
                Edit(held_back=tuple(each for each in held_back if each.is_conflict))
            )
        del unsent[0]
    if has_news:
        display.show(event.report())
    if event.advance():
        display.show(event.report())

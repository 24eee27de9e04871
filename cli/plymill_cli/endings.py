"""The format that an output file's name stands for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from plymill.model.errors import InputError
from plymill_cli.messages import say

#: A format's usual ending comes before its others.
FORMATS = {
    ".txt": "table",
    ".ndjson": "ndjson",
    ".jsonl": "ndjson",
    ".json": "json",
    ".csv": "csv",
    ".pgn": "pgn",
    ".html": "html",
    ".htm": "html",
    ".zip": "zip",
}
# Text under such a name would only be called damaged by the program that opens it.
# Each has the format that comes closest, and what to do with that.
BINARY = {
    ".pdf": ("html", "Write an .html file, and print that from a browser."),
    ".docx": ("html", "Write an .html file, which a word processor opens."),
    **dict.fromkeys(
        (".xlsx", ".xls", ".ods"), ("csv", "Write a .csv file, which a spreadsheet opens.")
    ),
    **dict.fromkeys(
        (".gz", ".bz2", ".zst", ".xz", ".zip"), (None, "Pipe the output to the program that packs.")
    ),
}

Name = TypeVar("Name", bound=str)


def format_of(path: Path | None, formats: Sequence[Name], given: Name | None = None) -> Name:
    """Return the format *given*, or else the one of *formats* that the name ends in.

    A name with no ending gets the first. Raise `InputError` for an ending that names none.
    """
    ending = path.suffix.lower() if path else ""
    named = next((format for format in formats if format == FORMATS.get(ending)), None)
    if not ending:
        return given or formats[0]
    if given and ending in BINARY and named and given != named:
        raise InputError(f"{path} cannot hold {given}. Give it the ending {ending_of(given)}.")
    if given and (named or ending not in BINARY):
        # Any text may be a .txt, and many call JSON lines .json.
        meant = FORMATS.get(ending, given)
        if meant not in (given, "table") and {meant, given} != {"json", "ndjson"}:
            say(f"Despite its ending, {path} is written as {given}, as --format says.")
        return given
    if named:
        return named
    raise _refusal(path, ending, formats)


def ending_of(format: str) -> str:
    return next(ending for ending, named in FORMATS.items() if named == format)


def _refusal(path: Path | None, ending: str, formats: Sequence[str]) -> InputError:
    *others, last = map(ending_of, formats)
    choices = f"{', '.join(others)} or {last}" if others else last
    closest, cure = BINARY.get(ending, (None, ""))
    cure = cure if closest in (None, *formats) else ""
    return InputError(
        f"{path} cannot be a {ending} file. End its name in {choices}. {cure}".rstrip()
    )

"""Plain help, in sections. Typer's own shows Python's types, and is slow to import."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

#: A section's title, a term, and what it means.
Entry = tuple[str, str, str]
Function = TypeVar("Function", bound=Callable[..., Any])
TERM_COLUMNS = 24


class App(typer.Typer):
    def __init__(self, help: str | None = None, *, needs_command: bool = True) -> None:
        super().__init__(
            cls=_Group,
            help=help,
            no_args_is_help=needs_command,
            add_completion=False,
            pretty_exceptions_enable=False,
            rich_markup_mode=None,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        )

    def command(self, name: str | None = None, **settings: Any) -> Callable[[Function], Function]:
        return super().command(name, cls=_Command, **settings)


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (each for each in self.params if isinstance(each, TyperArgument))
        return ["[OPTIONS]", *map(_term, arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write(formatter, map(_entry, self.params))


class _Group(TyperGroup):
    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        formatter.write_paragraph()
        formatter.write_text(f"`{ctx.command_path} COMMAND --help` shows a command's options.")

    def format_options(self, ctx: Any, formatter: Any) -> None:
        commands = [
            (_section(command, "Commands"), name, (command.help or "").partition("\n\n")[0])
            for name, command in self.commands.items()
            if not command.hidden
        ]
        _write(formatter, [*commands, *map(_entry, self.params)])


def _write(formatter: Any, entries: Iterable[Entry]) -> None:
    sections = defaultdict(list)
    for title, term, meaning in entries:
        sections[title].append((term, meaning))
    for title, rows in sections.items():
        with formatter.section(title):
            formatter.write_dl(rows, col_max=TERM_COLUMNS)


def _entry(parameter: Any) -> Entry:
    sentences = [parameter.help]
    if parameter.metavar and (choices := _choices(parameter)):
        sentences.append(f"One of {', '.join(choices)}.")
    if parameter.default and not parameter.required:
        sentences.append(f"By default, {parameter.default}.")
    if parameter.envvar:
        sentences.append(f"[{parameter.envvar}]")
    usual = "Options" if isinstance(parameter, TyperOption) else "Arguments"
    return _section(parameter, usual), _term(parameter), " ".join(sentences)


def _term(parameter: Any) -> str:
    if isinstance(parameter, TyperArgument):
        return str(parameter.metavar)
    flags = ", ".join(sorted(parameter.opts, key=len))
    if parameter.is_flag:
        return flags
    return f"{flags} {parameter.metavar or '|'.join(_choices(parameter))}"


def _choices(parameter: Any) -> list[str]:
    return [str(each) for each in parameter.type_descriptor.choices or ()]


def _section(entry: Any, usual: str) -> str:
    return entry.rich_help_panel if isinstance(entry.rich_help_panel, str) else usual

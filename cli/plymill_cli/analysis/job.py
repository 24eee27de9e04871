"""What a user asks to have analysed, and where the results go."""

from dataclasses import dataclass
from pathlib import Path

from plymill.model.choices import Format
from plymill.planning.order import Order
from plymill_cli.output import check_output


@dataclass(frozen=True, slots=True)
class Job:
    files: list[Path]
    order: Order
    format: Format
    output: Path | None
    per_move: bool = False

    def __post_init__(self) -> None:
        """Refuse a job that cannot work before anything is started for it."""
        check_output(self.output, self.files)

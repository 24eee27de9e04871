"""What a user asks to have analysed, and where the results go."""

from dataclasses import dataclass, fields
from pathlib import Path

from plymill.choices import Format, ModelName, PresetName
from plymill.order import Order
from plymill_cli.output import refuse_overwrite, refuse_unwritable


@dataclass(frozen=True, slots=True)
class Job:
    files: list[Path]
    model: ModelName
    format: Format
    output: Path | None
    per_move: bool = False
    preset: PresetName | None = None
    depth: int | None = None
    nodes: int | None = None
    lines: int | None = None
    openings: str | None = None

    def __post_init__(self) -> None:
        """Refuse a job that cannot work before anything is started for it."""
        self.order()
        refuse_overwrite(self.files, self.output)
        refuse_unwritable(self.output)

    def order(self) -> Order:
        return Order(**{field.name: getattr(self, field.name) for field in fields(Order)})

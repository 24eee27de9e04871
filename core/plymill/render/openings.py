"""Sets of stored openings, as a table."""

from collections.abc import Iterator, Sequence

from plymill.model.openings import SetSummary
from plymill.model.text import counted
from plymill.render.columns import Column, Columns, paragraph


def sets_table(summaries: Sequence[SetSummary]) -> Iterator[str]:
    columns = Columns(
        Column("Name", max(len("Name"), *(len(each.name) for each in summaries))),
        Column("Positions", 9, is_number=True),
        Column("Search", 16),
        Column("Digest", 16),
        Column("Engine", 18),
    )
    yield columns.header()
    for each in summaries:
        if held := each.contents:
            engine = held.engine.partition(" (")[0]
            yield columns.row(each.name, f"{held.positions:,}", held.preset, held.digest, engine)
        else:
            yield columns.row(each.name)
        if build := each.build:
            done = f"{build.searched:,} of {counted(build.positions, 'position')}"
            yield paragraph(f"Being built: {done}. {build.stalled or ''}", indent=2)
        if each.error:
            yield paragraph(f"Failed: {each.error}", indent=2)

"""`plymill openings`."""

import typer

app = typer.Typer()

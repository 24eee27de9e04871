"""A rating estimate from the moves and their evaluations alone."""

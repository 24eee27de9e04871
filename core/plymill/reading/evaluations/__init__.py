"""Lichess's published evaluations (database.lichess.org/#evals): JSON, a position to a line."""

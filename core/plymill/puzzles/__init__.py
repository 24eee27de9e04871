"""Puzzles from the errors of analysed games: where to look for one, and how it is confirmed."""

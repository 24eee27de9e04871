"""PGN, as people and programs write it."""

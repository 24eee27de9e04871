"""Events on a server. Each is one row, and its games are in ordinary batches."""

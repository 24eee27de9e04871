"""Events on a server: their games, their edits, and the batches that search them."""

"""What a cluster's roles share: the ledger in SQL, the broker on Redis, and a game's states."""

"""The soak run: batches go through a cluster on several hosts while faults strike it."""

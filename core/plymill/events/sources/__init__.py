"""From an event's files to its pairings."""

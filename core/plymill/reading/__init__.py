"""From what users give to games: files of any kind, pasted positions, and the two sites."""

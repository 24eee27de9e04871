"""Rating arithmetic: FIDE's Elo, Glicko and Glicko-2. It needs the standard library alone."""

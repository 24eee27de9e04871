"""Stockfish: its process, slots, CPUs and installing; and the endgame tables."""

"""Analysing one position: the engine's best lines, and the exact result where tables have it."""

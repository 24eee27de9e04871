"""Stored openings: deep evaluations that games use in place of a search."""

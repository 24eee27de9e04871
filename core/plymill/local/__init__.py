"""Analysing on this machine, with no server."""

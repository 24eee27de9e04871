"""A module for each way of running a tournament, and one that tells which it is."""

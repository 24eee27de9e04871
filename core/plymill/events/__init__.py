"""A tournament's report: faults in the data, standings, ratings and play."""

"""Real clusters on one machine, for tests, benchmarks and the soak run."""

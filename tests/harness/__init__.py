"""Real servers and simulated people, for tests and benchmarks."""

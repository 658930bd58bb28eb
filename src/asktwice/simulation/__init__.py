"""Simulated data with a known truth, for power, for checking our intervals and tests, and for benchmarks."""

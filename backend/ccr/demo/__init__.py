"""Invented sessions: a few written ones for `ccr demo`, and any number of random ones for the benchmarks."""

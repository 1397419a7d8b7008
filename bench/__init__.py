"""Benchmarks: one test_*.py file for each hot path. docs/performance.md gives the method."""

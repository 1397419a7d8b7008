"""What the benchmarks share: workloads, timing, the table and the baseline."""

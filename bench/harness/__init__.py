"""What the benchmarks share: workloads and peers. The timing is the pytest plugin's."""

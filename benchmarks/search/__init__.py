"""What the benchmarks of the history share."""

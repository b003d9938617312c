"""The parts of `benchmarks.speed`, which compares Dormouse with nanobot."""

"""The parts of `benchmarks/taps.py`: a mailbox and calendar, the jobs, and the planted instructions."""

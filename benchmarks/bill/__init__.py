"""The parts of `benchmarks/month.py`: the traffic, and the two bots that it is sent to."""

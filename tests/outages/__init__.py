"""The outage sweep, and single tests of what waits and of what people are told meanwhile."""

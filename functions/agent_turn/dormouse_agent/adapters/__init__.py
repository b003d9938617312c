"""The implementations of the protocols in `turn.ports`, which talk to the real services."""

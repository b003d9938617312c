"""The pruning function, which deletes what is older than its period. It has a role of its own."""

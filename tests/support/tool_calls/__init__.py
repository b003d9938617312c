"""The stops of the tour, one module for each family of tools."""

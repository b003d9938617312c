"""The canvas function: serves the pages that the `canvas` tool published, on an origin that serves nothing else."""

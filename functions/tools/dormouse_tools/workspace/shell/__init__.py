"""Runs commands in the workspace, captures their output, and ends what they leave running."""

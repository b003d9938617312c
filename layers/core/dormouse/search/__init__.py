"""Searches the history and memory by words."""

"""Runs SQL over the tables of files."""

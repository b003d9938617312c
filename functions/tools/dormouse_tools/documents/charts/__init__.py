"""Draws rows as a chart."""

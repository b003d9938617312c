"""Sending a turn's events to the owner's hooks."""

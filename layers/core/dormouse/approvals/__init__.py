"""Calls that wait for a person: how they are stored, and how they are shown."""

FOR_ANOTHER = "🔐 May I do this for"
"""How a request begins whose arguments were written in another conversation."""

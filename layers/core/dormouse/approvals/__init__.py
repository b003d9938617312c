"""Approval requests for tool calls: how they are stored, shown and answered."""

FOR_ANOTHER = "🔐 May I do this for"
"""The start of a request whose arguments were written in another conversation."""

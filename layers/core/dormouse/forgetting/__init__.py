"""Requests to forget a text, and the finding of that text in others."""

MARK = "(forgotten)"
"""What takes a removed passage's place. It means nothing in JSON, YAML, Markdown or a path."""

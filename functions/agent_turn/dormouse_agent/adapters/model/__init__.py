"""Calling the model: the Messages API, metered and with a fallback."""

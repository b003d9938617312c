"""Talking to the chat: sending replies, showing progress and fetching attachments."""

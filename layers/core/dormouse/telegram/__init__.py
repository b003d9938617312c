"""Formats messages for Telegram, and sends them."""

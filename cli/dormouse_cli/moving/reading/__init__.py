"""Reads another assistant's home into a `Found`. Nothing here reaches the bot."""

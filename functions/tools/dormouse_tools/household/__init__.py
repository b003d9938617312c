"""Lists, and messages to the household."""

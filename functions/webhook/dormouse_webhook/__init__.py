"""The webhook function: Telegram's updates and signed events, into inboxes."""

"""The rules for tool calls, and how they match. Nothing here reads or writes anything."""

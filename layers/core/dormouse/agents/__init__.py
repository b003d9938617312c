"""Sub-agents. Each has its own conversation, and a record in the tree of the chat that started it."""

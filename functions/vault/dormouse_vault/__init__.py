"""The vault function: reads the owner's secrets on behalf of one tool call."""

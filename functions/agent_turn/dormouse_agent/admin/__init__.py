"""What the agent function does outside a turn, for the CLI and the dashboard."""

"""Running tool calls: the dispatcher, and an invoker for each kind of tool function."""

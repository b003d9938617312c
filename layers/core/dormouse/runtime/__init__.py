"""The process that a function runs in: its environment variables, AWS clients, event loop and subprocesses."""

"""The loop and what it works on. Nothing here imports an SDK or calls a service."""

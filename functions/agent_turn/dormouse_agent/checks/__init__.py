"""What a task's check may be, and how two of its results compare. Nothing here calls a service."""

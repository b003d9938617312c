"""Scales limits to a function's memory, which the stack's `MaxMemory` may hold below what the function asked for."""

from dormouse.runtime import env_vars


def scaled(limit: int, *, full_at_mb: int) -> int:
    """Returns `limit` in a function with at least `full_at_mb` of memory, and a proportionate part in a smaller one."""
    allowed = env_vars.MEMORY_MB.optional() or full_at_mb
    return limit * min(allowed, full_at_mb) // full_at_mb

"""Time and arithmetic.

Tools that need no storage and no network.
"""

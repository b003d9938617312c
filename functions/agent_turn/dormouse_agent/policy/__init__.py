"""Allows or refuses tool calls.

The rules themselves, which other functions read and write, are in `dormouse.policy`.
"""

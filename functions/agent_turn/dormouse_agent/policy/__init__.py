"""Deciding on a call. The rules themselves, which other functions read and write, are in `dormouse.policy`."""

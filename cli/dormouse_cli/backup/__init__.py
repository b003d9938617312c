"""Backup and restore of everything that a stack stores, except its secrets, as one file."""

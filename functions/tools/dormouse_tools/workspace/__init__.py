"""Workspace: files, shell, git and code. They share one function, and are off until the owner turns them on.

Each tool works inside `declarations.on_disk`, which restores the stored disk first and stores any change after.
"""

"""Reads OpenDocument texts, presentations and drawings."""

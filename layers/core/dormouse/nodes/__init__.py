"""Nodes, which are the owner's paired computers: their registry, the calls to them, and their protocol."""

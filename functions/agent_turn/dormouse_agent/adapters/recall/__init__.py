"""Finds what memory and older history hold on an incoming message, with no model."""

"""Reads calendars and contacts."""

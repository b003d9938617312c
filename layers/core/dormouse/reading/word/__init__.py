"""Reads Word and RTF documents."""

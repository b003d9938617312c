"""Reads HTML: web pages, files and EPUB books."""

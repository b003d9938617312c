"""Writes each format that `document_create` makes."""

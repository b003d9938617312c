"""Parsers and converters for data formats: front matter, media types, pictures, search terms and time zones."""

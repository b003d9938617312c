"""Finds the tables in a file, and gives each column a type, so that they can be queried."""

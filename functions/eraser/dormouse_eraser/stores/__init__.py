"""One function for each place that can hold a text.

Each reports what it finds, and removes it if the search removes. It yields a cursor after each item, from which a later
invocation goes on.
"""

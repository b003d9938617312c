"""Reads mails and mailboxes."""

"""Parses and stores the settings of people and chats, for the commands and for `settings_set` alike."""

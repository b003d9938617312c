"""Turns what was found into steps. Planning only reads the bot, and a step never replaces anything."""

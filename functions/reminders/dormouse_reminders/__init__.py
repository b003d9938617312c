"""The reminders function: fires reminders and scheduled tasks, and runs the housekeeping sweep."""

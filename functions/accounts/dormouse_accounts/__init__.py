"""The accounts function: connects and removes mail and calendar accounts."""

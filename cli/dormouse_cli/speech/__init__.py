"""What the commands need to set up and try the speech endpoints."""

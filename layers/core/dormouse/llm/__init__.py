"""Clients for the model, at Anthropic or on AWS."""

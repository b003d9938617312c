"""Outbound web requests, which all pass one guard.

`guard` and `client` need httpx2, which the `http` and `anthropic` layers have.
"""

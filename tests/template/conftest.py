"""Fixtures for tests of the template and its custom resources."""

from tests.support.custom_resources import setup  # noqa: F401

from tests.support.custom_resources import setup  # noqa: F401

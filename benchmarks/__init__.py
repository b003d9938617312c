"""The benchmarks, one to a module: `python -m benchmarks.NAME`. docs/benchmarks.md has their methods and figures."""

import tests.conftest  # noqa: F401  It replaces the user's AWS keys with dummy ones and a dead endpoint.

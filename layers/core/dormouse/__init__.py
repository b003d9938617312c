"""The core layer: the code that two or more functions need."""

import gc

__version__ = "0.1.0"

gc.set_threshold(10_000)  # At the default, a tenth of a cold start goes on searching new modules for garbage.

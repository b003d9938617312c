"""The core layer: the code that two or more functions, or a function and the CLI, need."""

import gc
import sys

from dormouse.aliases import AliasFinder

__version__ = "0.1.0"

gc.set_threshold(10_000)  # At the default, a tenth of a cold start goes on searching new modules for garbage.
sys.meta_path.insert(0, AliasFinder())

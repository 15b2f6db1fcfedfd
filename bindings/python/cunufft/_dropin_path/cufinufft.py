"""Stands before the real `cufinufft` on the path, so that child processes get the drop-in too."""

import importlib
import os
import sys

from cunufft import dropin

dropin.install()
path = sys.path.copy()
sys.path[:] = [folder for folder in path if folder != os.path.dirname(__file__)]
try:
    del sys.modules[__name__]
    importlib.import_module(__name__)  # The importer gets whatever has this name in sys.modules.
finally:
    sys.path[:] = path

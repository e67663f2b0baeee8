"""One turn in a process of its own: `python -m benchmarks.turn MODULE.FUNCTION ARGUMENT` prints its result last."""

import json
import sys
from importlib import import_module

from cwvae_tf import keep_freed_memory

if __name__ == "__main__":
    if sys.argv[1].startswith("keras_side."):
        keep_freed_memory()  # As the library's commands do.
    module, function = sys.argv[1].split(".")
    print(json.dumps(getattr(import_module(f"benchmarks.{module}"), function)(sys.argv[2])))

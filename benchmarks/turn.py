"""One turn in a process of its own: `python -m benchmarks.turn MODULE.FUNCTION ARGUMENT` prints its result last."""

import json
import sys
from importlib import import_module

if __name__ == "__main__":
    module, function = sys.argv[1].split(".")
    print(json.dumps(getattr(import_module(f"benchmarks.{module}"), function)(sys.argv[2])))

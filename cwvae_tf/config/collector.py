"""Spare Python's garbage collector a vain search. This changes the whole process, so only a command does it.

Keras and its backend make hundreds of thousands of objects as they load, and these last until the exit. Left alone,
the collector looks through them again and again while they are made, and once more at the end.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_keras() -> Iterator[None]:
    """Pause the collector, and keep it off all that exists by the end. Once Keras has loaded, this does nothing."""
    if "keras" in sys.modules or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

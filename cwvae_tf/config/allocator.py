"""Keep freed memory for the next batch. This changes the whole process, so only our commands do it unasked.

Each training step allocates and frees the same few hundred tensors. By default glibc hands that memory back to
Linux and gets it again page by page, which takes about a quarter of the step.
"""

import ctypes
import platform

M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3  # From <malloc.h>
MIB = 2**20


def keep_freed_memory() -> None:
    """Tell glibc, where it is in use, to keep up to 512 MB of freed memory for the rest of this process."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 32 * MIB)
        mallopt(M_TOP_PAD, 64 * MIB)
        mallopt(M_TRIM_THRESHOLD, 512 * MIB)


def release_freed_memory() -> None:
    """Hand all freed memory back now, once. glibc keeps it by thread, so one thread cannot use what another freed."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)

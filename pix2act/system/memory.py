"""Controls when glibc returns freed memory to the operating system. No-ops with any other C library."""

import ctypes
import platform


def retain_freed_memory() -> None:
    """Stops glibc from unmapping each training step's large tensors, which the next step would page-fault in again.

    Those faults cost about a sixth of a CPU step. All threads share one arena; otherwise each search round's new
    threads would retain their own. This affects the whole process, so only an entry point may call it.
    """
    if libc := _load_glibc():
        trim_threshold, top_pad, mmap_max, arena_max = -1, -2, -4, -8
        for option, value in ((trim_threshold, 1 << 30), (top_pad, 64 << 20), (mmap_max, 0), (arena_max, 1)):
            libc.mallopt(option, value)


def release_freed_memory() -> None:
    """Trims the whole heap. By default glibc trims only its top, and variable-size frames fragment it over hours."""
    if libc := _load_glibc():
        libc.malloc_trim(0)


def _load_glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None

"""Keeping the server's memory level."""

import ctypes
import sys


def return_freed_memory() -> None:
    """glibc keeps what each thread has freed, and every run of a page has a new thread. This takes about 10 ms."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

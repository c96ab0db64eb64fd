"""Files in, typed tables out. Private."""

import os

# Arrow's allocator would reserve 1 GB of address space at once, which a capped process cannot spare.
os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")

"""The database of corrections. The names below are the public interface; every submodule is private."""

from store.store import Correction, Store

__all__ = ["Correction", "Store"]

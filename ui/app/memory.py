"""Keeping the server's memory level: results that go with their table, and letting go of tabs that have left."""

import ctypes
import gc
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine import Table
from engine.tables.table import per_table
from ui.app.shelves import CACHED_FOR, LARGE, Shelf, has_garbage, size_of, tidy_shelves

_RESULTS_FOR_A_TABLE = 64
_KEPT_FOR_LATE_CLICKS = 8
# In seconds: between two rounds of tidying, and for how long a tab that lost its connection may come back to its state.
_ROUND, _RECONNECTS_WITHIN = 2, 120

Lent = TypeVar("Lent")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


@dataclass
class _Tab:
    is_large: bool = False
    left_at: float | None = None


@dataclass
class _Computed:
    lock: threading.Lock = field(default_factory=threading.Lock)
    found: list[Any] = field(default_factory=list)


_lock = threading.RLock()
_tabs: dict[str, _Tab] = {}


def hold(table: Table) -> Table:
    """Makes it this tab's open table, which no other tab's can push out of memory."""
    earlier, st.session_state.open_table = st.session_state.get("open_table"), table
    if earlier is not None and earlier is not table and size_of(earlier) >= LARGE:
        has_garbage.set()
    watch_memory().is_large |= size_of(table) >= LARGE
    return table


@per_table
def _results(table: Table) -> Shelf:
    return Shelf(_RESULTS_FOR_A_TABLE, CACHED_FOR)


def cached_with_table(spinner: str = "") -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """For a function of a table and of values that `repr` tells apart. Its results never outlive the table."""

    def decorate(compute: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(compute)
        def cached(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
            (table,) = (argument for argument in arguments if isinstance(argument, Table))
            others = [argument for argument in arguments if argument is not table]
            key = compute.__code__.co_filename, compute.__name__, repr((others, named))
            with _lock:
                computed: _Computed = _results(table).get(key) or _Computed()
                _results(table).put(key, computed, 1)
            if not computed.found:
                with st.spinner(spinner) if spinner else nullcontext(), computed.lock:
                    computed.found = computed.found or [compute(*arguments, **named)]
            return cast(Result, computed.found[0])

        return cached

    return decorate


def watch_memory() -> _Tab:
    """In each run of the app."""
    if not runtime.exists() or (context := get_script_run_ctx()) is None:
        return _Tab()
    with _lock:
        _start_tidying()
        return _tabs.setdefault(context.session_id, _Tab())


@cache
def _start_tidying() -> None:
    def tidy() -> None:
        while True:
            # A tab that is let go of is freed on the server's own thread, so its garbage waits for the next round.
            time.sleep(_ROUND)
            if has_garbage.is_set():
                has_garbage.clear()
                gc.collect()
                return_freed_memory()
            tidy_shelves()
            if runtime.exists():
                let_go_of_tabs(runtime.get_instance(), time.monotonic())

    threading.Thread(target=tidy, name="Tidying", daemon=True).start()


def let_go_of_tabs(server: runtime.Runtime, now: float) -> None:
    """Streamlit keeps up to 128 tabs that have left, until further ones come. Of those with large tables, one stays."""
    with _lock:
        for session, tab in _tabs.items():
            tab.left_at = None if server.is_active_session(session) else tab.left_at or now
        left = sorted((tab.left_at, session) for session, tab in _tabs.items() if tab.left_at)
        large = [session for _, session in left if _tabs[session].is_large]
        for session in {*large[:-1], *(session for at, session in left if now - at > _RECONNECTS_WITHIN)}:
            server.clear_user_info_for_session(session)  # the one way to close a session from another thread
            if _tabs.pop(session).is_large:
                has_garbage.set()


def lent(thing: Lent) -> Lent:
    """A stand-in for the callbacks of widgets whose keys come and go, which Streamlit keeps as long as the tab lives.

    It works until several other things have been lent in this tab.
    """
    kept: deque[object] = st.session_state.setdefault("lent", deque(maxlen=_KEPT_FOR_LATE_CLICKS))
    if not kept or kept[-1] is not thing:
        kept.append(thing)
    return cast(Lent, weakref.proxy(thing))


def return_freed_memory() -> None:
    """glibc keeps what each thread has freed, and every run of a page has a new thread. This takes about 10 ms."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

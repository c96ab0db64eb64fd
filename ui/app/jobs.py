"""Work that the app runs beside its pages, so that a click, a reload or a closed tab does not end it."""

import logging
import threading
from collections.abc import Callable, Hashable
from typing import Any

from engine import SortieError

_lock = threading.Lock()
_latest: dict[Hashable, "Job"] = {}


class Job(threading.Thread):
    """Its work keeps `progress` up to date, and ends soon after `is_stopped` is set."""

    def __init__(self, work: Callable[["Job"], object], progress: object) -> None:
        super().__init__(daemon=True)
        self._work = work
        self.progress: Any = progress
        self.result: Any = None
        self.is_stopped = False
        # Why it could not go on.
        self.error = ""

    def run(self) -> None:
        try:
            self.result = self._work(self)
        except SortieError as error:
            self.error = error.message
        except Exception as error:  # nobody else would hear of it
            logging.getLogger(__name__).exception("A job failed")
            self.error = f"That failed ({type(error).__name__}). The app's log has the details."
        finally:
            del self._work  # lets go of any uploads


def start_job(key: Hashable, work: Callable[[Job], object], progress: object = None) -> None:
    """A key has one job at a time, so a double click starts one."""
    with _lock:
        if key not in _latest or not _latest[key].is_alive():
            _latest[key] = Job(work, progress)
            _latest[key].start()


def latest_job(key: Hashable) -> Job | None:
    return _latest.get(key)


def forget_job(key: Hashable) -> None:
    _latest.pop(key, None)

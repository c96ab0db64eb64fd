"""Processes forked from one that has made the heavy imports, on which each would otherwise spend seconds."""

import gc
import multiprocessing
import os
import sys
from importlib.metadata import entry_points

forks = multiprocessing.get_context("forkserver")
forks.set_forkserver_preload(
    ["pandas", "streamlit.web.cli", "transformers.models.bert.modeling_bert", "tests.store.workers", __name__]
)


class ForkedCommand:
    """An installed Python command, by its name, with what the tests use of `subprocess.Popen`."""

    def __init__(self, arguments, cwd, env):
        self._process = forks.Process(target=_run, args=(arguments, cwd, env))
        self._process.start()

    def poll(self):
        return self._process.exitcode

    def terminate(self):
        self._process.terminate()

    def wait(self, timeout):
        self._process.join(timeout)
        assert self.poll() is not None, "The command did not end."


def _run(arguments, folder, environment):
    gc.freeze()
    gc.set_threshold(50_000)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    entry_points(group="console_scripts")[arguments[0]].load()()

"""Runs in real processes: their turns, and the ways in which they end."""

import errno
import os
import signal
import subprocess
import sys

import psutil
import pytest

from engine import SortieError
from engine.models.promotions import Change, changing_promotions
from tests.train.running import ENDLESS, ended, held_queue, kill_queued_runs, shadow, tiny_run, until
from train import Run, execution, train_run
from train.runs.control import cancel, delete_run, queued_runs, stopping_on_signals
from train.runs.processes import Process, ticket_of
from train.runs.summary import RunSummary, summaries

HANGS = "import time\nprint('downloading', flush=True)\ntime.sleep(900)"


@pytest.fixture(autouse=True)
def no_run_outlives_its_test(home):
    yield
    kill_queued_runs()


def at_step(step, action):
    return lambda stage, done, total: action() if (stage, done) == ("Training", step) else None


def test_a_killed_run_says_so_resumes_and_is_cancelled_with_a_checkpoint():
    run = tiny_run("long", steps=ENDLESS, checkpoint_every=5)
    run.launch()
    until(lambda: run.progress.get("step", 0) > 10)
    os.kill(run.process.pid, signal.SIGKILL)
    assert ended(run) == "failed"
    assert "SIGKILL" in run.cause and "memory" in run.cause

    reached = run.progress["step"]
    run.launch()
    until(lambda: run.progress["step"] > reached + 10)
    assert (run.state, RunSummary.of(run).cause) == ("running", None)
    assert not cancel(run, patience=400)
    assert run.state == "stopped"
    log = run.log.read_text()
    assert log.count("Going on from step") == 1
    assert f"Stopped at step {run.progress['step']}, with a checkpoint" in log


def test_runs_wait_in_order_without_torch_and_can_leave_the_queue(monkeypatch, tmp_path):
    shadow(monkeypatch, tmp_path / "modules", torch=HANGS)
    # Their names and the order of their making are not the queue's.
    c, b, a = (tiny_run(name) for name in "cba")
    with held_queue():
        for run in (b, c, a):
            run.launch()
        with pytest.raises(SortieError, match="already"):
            b.launch()
        assert [(found.run.name, found.state, found.runs_ahead) for found in summaries()] == [
            ("first", "running", 0),
            ("b", "queued", 1),
            ("c", "queued", 2),
            ("a", "queued", 3),
        ]
        c.ask_to_stop()
        assert (ended(c), a.runs_ahead) == ("stopped", 2)
        assert "Cancelled in the queue" in c.log.read_text()
    until(lambda: "downloading" in b.log.read_text())
    assert (b.state, a.state, "downloading" in a.log.read_text() + c.log.read_text()) == ("running", "queued", False)

    trainer = b.process
    assert cancel(b)  # it does not answer, and has nothing to lose
    assert (b.state, trainer.is_alive) == ("stopped", False)
    until(lambda: "downloading" in a.log.read_text())

    # With its supervisor gone it keeps its turn, and nobody is left to see it end.
    supervisor = ticket_of(a.folder).holder
    os.kill(supervisor.pid, signal.SIGKILL)
    until(lambda: not supervisor.is_alive)
    assert queued_runs() == [a]
    a.process.kill()
    assert (ended(a), queued_runs()) == ("failed", [])
    assert "ended unexpectedly" in a.cause


@pytest.mark.parametrize(
    ("modules", "cause"),
    [
        ({"torch": "raise ImportError('no libcudart')"}, "ImportError: no libcudart"),
        ({"filelock": "raise ImportError('half installed')"}, "ImportError: half installed"),
        ({"torch": "import os\nos.kill(os.getpid(), 14)"}, "ended by SIGALRM"),
        ({"torch": "import os\nos._exit(7)"}, "exit code 7"),
    ],
)
def test_a_crash_has_its_cause(monkeypatch, tmp_path, modules, cause):
    shadow(monkeypatch, tmp_path / "modules", **modules)
    (run := tiny_run("crashing")).launch()
    assert ended(run) == "failed"
    assert cause in run.cause


def test_a_full_disk_is_said_plainly():
    def fill_up():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(OSError):
        train_run(run := tiny_run("full"), at_step(2, fill_up))
    assert (run.state, run.cause) == ("failed", "The disk is full. Free some space, then resume the run.")
    assert "Traceback" in run.log.read_text()
    train_run(run)
    assert (run.state, run.progress.get("error")) == ("finished", None)


def test_a_process_that_has_a_dead_runs_id_is_left_alone():
    run = tiny_run("old")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger:
        now = Process.of(stranger.pid)
        run.join_queue(now._replace(started=now.started - 0.5))
        assert (run.state, queued_runs()) == ("failed", [])
        run.process.kill()
        stranger.communicate(b"\n")
        assert stranger.returncode == 0
    run.report(process=now._replace(started=psutil.boot_time() - 60)._asdict())
    assert "machine was restarted" in run.cause


@pytest.fixture
def hearing_ctrl_c():
    """A test runner that was started in the background ignores it."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_run_with_a_checkpoint(number, hearing_ctrl_c):
    run, steps = tiny_run("signalled", steps=6), []
    with stopping_on_signals(run):
        train_run(run, at_step(2, lambda: signal.raise_signal(number)))
    assert RunSummary.of(run).standing == "Stopped at step 3 of 6"
    train_run(run, lambda stage, done, total: steps.append(done) if stage == "Training" else None)
    assert (steps, run.state) == ([4, 5, 6], "finished")


def test_only_a_second_ctrl_c_to_this_process_interrupts_a_step(hearing_ctrl_c):
    run = tiny_run("signalled")
    run.report(stage="Training")
    run.ask_to_stop()  # as another of its processes does, on the same Ctrl-C
    with stopping_on_signals(run):
        signal.raise_signal(signal.SIGINT)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_a_run_that_is_labelling_stops_when_asked():
    run = tiny_run("labelling")
    train_run(run, lambda stage, done, total: run.ask_to_stop() if (stage, done) == ("Labelling", 1) else None)
    assert RunSummary.of(run).standing == "Stopped before training began"


def test_the_time_left_owes_nothing_to_the_steps_before_a_resume_or_to_the_pause(monkeypatch):
    class Clock:
        now = 0

        def monotonic(self):
            return self.now

    def listen(stage, done, total):
        if stage == "Training":
            left[done] = RunSummary.of(run).seconds_left
            clock.now += pace
            if done == 6:
                run.ask_to_stop()

    monkeypatch.setattr(execution, "time", clock := Clock())
    run, left, pace = tiny_run("timed", steps=14), {}, 2
    train_run(run, listen)
    clock.now, pace = 5000, 10
    train_run(run, listen)
    assert (left[1], left[5], left[8], left[12]) == (None, 9 * 2, 6 * 2, 2 * 10)


def test_only_the_first_process_locks_and_reports_but_any_can_fail_the_run(monkeypatch):
    def fail(stage, done, total):
        raise RuntimeError("its GPU fell off the bus")

    run = tiny_run("shared")
    with run.lock(), monkeypatch.context() as second, pytest.raises(RuntimeError):
        second.setenv("RANK", "1")
        train_run(run, fail)
    assert not (run.folder / "progress.json").exists()
    os.utime(run.folder / "failure-1.txt", (1, 1))
    run.report_failure("Connection closed by peer")
    assert (run.state, run.cause) == ("failed", "RuntimeError: its GPU fell off the bus")
    assert "process 1: Failed: RuntimeError" in run.log.read_text()


@pytest.mark.parametrize("content", [None, "", "[1]", '{"format": 2, "recipe": {"steps": "x"}}', '{"format": 9}'])
def test_a_damaged_run_is_listed_and_can_be_deleted(content):
    sound, damaged = tiny_run("sound"), tiny_run("damaged")
    (damaged.folder / "run.json").unlink() if content is None else (damaged.folder / "run.json").write_text(content)
    (sound.folder / "progress.json").write_text(content or "\0")
    (damaged.folder / "progress.json").write_text('{"stage": 1, "losses": 2, "checks": [{}], "process": {"pid": []}}')
    found = {summary.run.name: (summary.state, bool(summary.cause), summary.findings) for summary in summaries()}
    assert found == {"sound": ("stopped", False, []), "damaged": ("failed", True, [])}
    delete_run(Run.open("damaged"))
    assert Run.all() == [sound]


def test_a_run_is_not_deleted_while_it_is_in_use():
    def promote(*standing):
        with changing_promotions() as promotions:
            promotions.standing[:] = standing
            promotions.changes.append(Change("promoted", "parent"))

    train_run(parent := tiny_run("parent"))
    promote("parent")
    with pytest.raises(SortieError, match="promoted model"):
        delete_run(parent)
    child = tiny_run("child", base="current")
    promote()
    assert child.recipe.base == "parent"
    with pytest.raises(SortieError, match="“child” starts from"):
        delete_run(parent)
    with child.lock(), pytest.raises(SortieError, match="Cancel it first"):
        delete_run(child)
    for run in (child, parent):
        delete_run(run)
    assert [path.name for path in parent.folder.parent.iterdir()] == [".queue"]

"""The Train page, with real runs behind it."""

import os
import re
import signal
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.steps import choose, download, fill, press, settle, unfold, upload
from tests.train.running import ENDLESS, kill_queued_runs, snapshot_of, tiny_run, until
from train import Run

SLOW = 400_000
PLANTED = "![x](/planted) **bold**"
RECIPE = b"""
backbone = { kind = "compact", width = 16, layers = 1, writer_width = 16, words = 200, outputs = 200 }
width = 16
batch_size = 2
invented_tables = 2
generated_per_table = 3
"""


@pytest.fixture
def app(serve, home):
    """Each call serves the app anew."""
    arguments = [sys.executable, "-m", "streamlit", "run", "streamlit_app.py", "--server.headless=true"]
    yield lambda: serve([*arguments, "--server.port"], home, Path(__file__).parents[2])
    kill_queued_runs()


def card(page, name):
    return page.locator(f".st-key-run-card-{name}")


def shows(page, name, text, **waiting):
    """A run that changes its place is in both for a moment."""
    expect(card(page, name).filter(has_text=text).first).to_be_visible(**waiting)
    settle(page)


def start(page, name, steps):
    fill(page, "Name", name, exact=True)
    fill(page, "Steps", str(steps), "Enter", exact=True)
    press(page, "Train on 1 correction")


def kill_server(address):
    (server,) = (child for child in psutil.Process().children() if address.rpartition(":")[2] in child.cmdline())
    server.kill()


def test_runs_queue_outlive_the_app_fail_resume_and_are_cancelled(app, page, orchards):
    snapshot_of(orchards)
    with app() as address:
        page.goto(f"{address}/training")
        choose(page, "Recipe", "Your own file…")
        upload(page.locator(".st-key-run-file"), {"tiny.toml": RECIPE})
        unfold(page, "Data sets, settings and export")
        fill(page, "Other settings", f"{PLANTED}=1")
        start(page, "long", ENDLESS)
        expect(page.locator(".st-key-error-training-start")).to_contain_text(f"no setting “{PLANTED}”")
        fill(page, "Other settings", "checkpoint_every=5")
        start(page, "long", ENDLESS)
        shows(page, "long", "running")
        start(page, "short", 30)
        shows(page, "short", "Waiting for 1 run ahead of it")
        fill(page, "Name", "", exact=True)
        fill(page, "Seed", "1", "Enter", exact=True)
        page.get_by_role("button", name="Train on 1 correction").dblclick()
        third = until(lambda: next((run.name for run in Run.all() if run.name.startswith("run-")), None))
        shows(page, third, "Waiting for 2 runs ahead of it")
        press(card(page, third), "Cancel")
        shows(page, third, "Stopped before training began")
        assert len(Run.all()) == 3
        kill_server(address)

    long = Run.open("long")
    reached = long.progress.get("step", 0)
    until(lambda: long.progress.get("step", 0) > reached + 10)
    with app() as address:
        page.goto(f"{address}/training")
        shows(page, "long", re.compile(r"Training: [\d,]+ of 1,000,000, about .+ left"))
        shows(page, "long", "CPU")
        unfold(card(page, "long"), "Log")
        expect(card(page, "long").locator("code")).to_contain_text("1 correction.")

        os.kill(long.process.pid, signal.SIGKILL)
        shows(page, "long", "when memory runs out")
        shows(page, "short", "of 1 corrections as saved", timeout=SLOW)
        shows(page, "short", "Finished after 30 steps")

        press(card(page, "long"), "Resume")
        until(lambda: "Going on from step" in long.log.read_text() and long.progress["stage"] == "Training")
        press(card(page, "long"), "Cancel")
        shows(page, "long", "Stopped at step")
        assert "with a checkpoint" in long.log.read_text()

        press(card(page, "short"), "Compare and promote")
        expect(page.get_by_role("combobox", name="Candidate")).to_have_value("short")
        kill_server(address)  # asked to stop beside an open tab, Streamlit can take over half a minute


def test_curves_grow_and_a_run_is_exported_imported_and_deleted(app, page):
    run = tiny_run("mine")
    point = {"template": 3.0, "schedule": 1.0, "programme": 2.0}
    checks = [{"step": step, "loss": 1.0, "right": right, "slots": 40} for step, right in ((0, 9), (10, 31), (20, 27))]
    (tiny_run("damaged").folder / "run.json").write_text(PLANTED)
    with app() as address:
        with run.lock():  # this process stands in for the one that trains
            run.report(stage="Training", done=1, total=30, steps=30, losses=[{"step": 1, **point}], device=PLANTED)
            page.goto(f"{address}/training")
            expect(card(page, "mine").locator(".legendtext")).to_have_text(["template", "schedule", "programme"])
            expect(card(page, "mine").locator(".scatterlayer .point")).to_have_count(3)
            losses = [{"step": step, **{name: loss / step for name, loss in point.items()}} for step in range(1, 21)]
            run.report(done=20, step=20, losses=losses, checks=checks, checked_on="gold", kept_step=10)
            expect(card(page, "mine").locator(".scatterlayer .js-line")).to_have_count(4)
            shows(page, "mine", "31 of 40 entities right at step 10. Before training, 9.")
            shows(page, "mine", PLANTED)
            shows(page, "damaged", "The run is damaged")

        shows(page, "mine", "Stopped at step 20")
        press(card(page, "mine"), "Export")
        press(page, "Search the labels")
        until(lambda: run.progress["stage"] == "Labelled" and not run.is_live)
        page.reload()
        shows(page, "mine", "stopped")
        press(card(page, "mine"), "Export")
        content = download(page, "Download the zip file").read_bytes()
        page.keyboard.press("Escape")

        unfold(page, "Import a run")
        upload(page.locator(".st-key-import-file"), {"mine.zip": content})
        press(page, "Import", exact=True)
        expect(page.locator(".st-key-error-training-import")).to_contain_text("There is a run “mine” already")
        fill(page, "Import it as", "copy")
        press(page, "Import", exact=True)
        shows(page, "copy", "stopped")

        press(card(page, "damaged"), "Delete")
        press(page, "Delete the run")
        expect(card(page, "damaged")).to_have_count(0)
        assert {run.name for run in Run.all()} == {"mine", "copy"}

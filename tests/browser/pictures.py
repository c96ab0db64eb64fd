"""Takes the manual's pictures by following the walk-through: `pytest tests/browser/pictures.py`.

Its name keeps it out of the suite, since it writes to docs/.
"""

import re
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.steps import choose, click, described, fill, look_at_item, press, settle, unfold
from tests.train.running import kill_queued_runs

ROOT = Path(__file__).parents[2]
WALK_THROUGH = (ROOT / "docs" / "walkthrough.md").read_text(encoding="utf-8")
MARGIN = 10
TRAINING = 900_000


@pytest.fixture(autouse=True)
def home(app_home, monkeypatch):
    monkeypatch.setenv("SORTIE_HOME", str(app_home))
    yield app_home
    kill_queued_runs()


@pytest.fixture
def page(new_page):
    page = new_page(reduced_motion="reduce")
    page.set_viewport_size({"width": 1280, "height": 1500})
    return page


def picture(page, name, *selectors, from_the_top=False):
    """Of the box around these elements, or of the whole window down to them."""
    page.mouse.move(0, 0)
    settle(page)
    boxes = [page.locator(selector).last.bounding_box() for selector in selectors]
    left, top = (min(box[side] for box in boxes) - MARGIN for side in "xy")
    right, bottom = (
        max(box[at] + box[size] for box in boxes) + MARGIN for at, size in (("x", "width"), ("y", "height"))
    )
    shot = Image.open(BytesIO(page.screenshot(animations="disabled")))
    part = shot.crop((0, 0, shot.width, bottom) if from_the_top else (left, top, right, bottom))
    part.convert("RGB").quantize(256).save(ROOT / "docs" / f"{name}.png", optimize=True)


def test_describing(page, address):
    page.set_viewport_size({"width": 1440, "height": 1500})  # the sidebar takes its share
    page.goto(address)
    described(page)
    click(page.locator(".sentences .pick", has_text="overtook"))
    expect(page.locator(".js-plotly-plot")).to_contain_text("2019")
    picture(page, "describe", ".stepper .promise", from_the_top=True)

    choose(page, "Example", "Island ferry fleet")
    expect(page.locator(".js-plotly-plot")).to_contain_text("Marram")
    described(page)
    picture(page, "findings", ".st-key-reading", ".stepper .promise")
    press(page, "Step through")
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    picture(page, "stepper", ".stepper .reasoning", ".stepper table")


def test_correcting_and_training(page, address):
    page.goto(address)
    choose(page, "Example", "Island ferry fleet")
    fill(page, "Your own template", "[ENT] is the flagship.", exact=True)
    press(page, "Fill it in")
    expect(page.locator(".sentences .words")).to_contain_text(["flagship"])
    fill(page, "Programme for ENT1", "SELECT(<Ferry>, ARGMAX(<Length (m)>))", "Enter")
    expect(page.locator(".st-key-editor")).to_contain_text("Storm Petrel is the flagship.")
    picture(page, "correction", ".st-key-editor")
    press(page.locator(".st-key-editor"), "Save")
    settle(page)

    page.goto(f"{address}/training")
    unfold(page, "Data sets, settings and export")
    fill(page, "Other settings", "\n".join(re.findall(r"--set (\S+)", WALK_THROUGH)))
    fill(page, "Name", "flagship", exact=True)
    fill(page, "Steps", re.search(r"--steps (\d+)", WALK_THROUGH)[1], "Enter", exact=True)
    press(page, "Train on 1 correction")
    expect(page.get_by_role("button", name="Compare and promote")).to_be_visible(timeout=TRAINING)
    page.reload()
    page.get_by_role("button", name="Compare and promote").wait_for()
    picture(page, "run", ".st-key-run-card-flagship")


def test_rating(page, address, sortie, tmp_path):
    (tmp_path / "pilot.toml").write_text(re.search(r"(?s)```toml\n(.*?)```", WALK_THROUGH)[1])
    sortie("study", "create", tmp_path / "pilot.toml")
    _, printed, _ = sortie("study", "open", "Pilot", "--rater", "ann", "--rater", "bob", "--address", address)
    page.goto(re.search(r"http\S+", printed)[0])
    press(page, "I agree")
    press(page, "Start rating")
    page.locator(".rating:not([aria-busy=true]) .place").wait_for()
    page.keyboard.press("2")
    picture(page, "rating", ".rating")


def test_annotating(page, address, sortie, tmp_path):
    (tmp_path / "own.csv").write_text('table,sentence\n1-ferries.csv,"Marram carried the most passengers, 128,450."\n')
    sortie("collect", "Ferries", ROOT / "ui" / "examples" / "1-ferries.csv", "--pairs", tmp_path / "own.csv")
    page.goto(f"{address}/annotate")
    look_at_item(page)
    page.keyboard.press("1")
    page.get_by_text("An altered table").wait_for()
    picture(page, "annotate", ".annotator")

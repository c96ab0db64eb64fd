"""The installed command, away from the checkout. CI runs this on the built wheel and on an install from git."""

import json
import subprocess

from playwright.sync_api import expect

from tests.browser.steps import choose, described, export, fill, go_to, press, unfold


def test_the_app_and_training_work_beside_a_users_own_train_py(command, serve, page, home, tmp_path):
    for name in ("train", "engine", "store", "ui"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the user’s own script ran')", encoding="utf-8")
    (tmp_path / "pets.csv").write_text("Pet,Age\nRex,3\nTom,9\nPip,5\n")
    done = subprocess.run(
        [command, "describe", "pets.csv", "-n", "2", "--json"], cwd=tmp_path, capture_output=True, check=True
    )
    assert len(json.loads(done.stdout)["descriptions"]) == 2

    with serve([command, "app", "--no-browser", "--port"], home, tmp_path) as address:
        page.goto(address)
        expect(page.locator(".st-key-chart .js-plotly-plot")).to_be_visible()
        assert "Plotly.newPlot" in export(page, "Web page")
        choose(page, "Example", "Island ferry fleet")
        described(page)
        expect(page.locator(".stepper td.kept").first).to_be_visible()

        fill(page, "Your own template", "The harbour's favourite is [ENT].", exact=True)
        press(page, "Fill it in")
        expect(page.locator(".sentences .pick")).to_have_count(1)
        fill(page, "Programme for ENT1", "SELECT(<Ferry>, NTH_ARGMIN(<Built>, 3))")
        press(page.locator(".st-key-editor"), "Save")
        expect(page.locator(".sentences .saved")).to_be_visible()

        go_to(page, "Train")
        unfold(page, "Data sets, settings and export")
        fill(page, "Other settings", "invented_tables=10\nbatch_size=8")  # test_runs.py has the recipe as it is
        fill(page, "Seed", "0", "Enter", exact=True)
        press(page, "Train on 1 correction")
        expect(
            page.get_by_text("The model writes 1 of 1 corrections as saved. Before this run it wrote 0.")
        ).to_be_visible(timeout=400_000)
        page.get_by_role("button", name="Describe with this model").click()
        expect(page.get_by_text("Saved. This model writes the same programmes.")).to_be_visible()
        expect(page.locator(".sentences .words")).to_have_text("The harbour's favourite is Sanderling.")

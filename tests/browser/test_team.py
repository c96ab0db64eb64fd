"""The whole job, by a team, in an app that is served to others."""

import csv
import json

from playwright.sync_api import expect

from tests.browser.steps import download, look_at_item, press

SENTENCE = "Cold Comfort had the best yield."
RIGHT, LUCKY = "SELECT(<Orchard>, ARGMAX(<Yield>))", "SELECT(<Orchard>, 3)"


def pick_and_accept(page, programme):
    expect(page.locator(".annotator .line")).to_have_text(SENTENCE)
    look_at_item(page)
    page.keyboard.press("1")
    page.locator(".candidate", has_text=programme).click()
    expect(page.locator(".candidate[aria-pressed=true] code")).to_have_text(programme)
    look_at_item(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved as gold")).to_be_visible()


def downloaded(page, name):
    return download(page, name).read_text(encoding="utf-8-sig").splitlines()


def test_two_annotators_disagree_the_owner_adjudicates_and_the_export_holds_the_result(
    shared, shared_home, sortie, orchards_file, monkeypatch
):
    (pairs := orchards_file.with_name("pairs.csv")).write_text(f"table,sentence\norchards.csv,{SENTENCE}\n")
    monkeypatch.setenv("SORTIE_HOME", str(shared_home))
    assert sortie("collect", "Harvest", "--pairs", pairs, "--overlap", "2", "--model", "phrasebook")[0] == 0

    ann, bo = shared.annotator("ann"), shared.annotator("bo")
    pick_and_accept(ann, LUCKY)
    pick_and_accept(bo, RIGHT)

    for path in ("review", "data", "annotate?item=1&as=adjudicator&from=2"):
        ann.goto(f"{shared.address}/{path}")
        expect(ann.get_by_text("That page is the owner's.").or_(ann.get_by_text("not open to you"))).to_be_visible()
        assert "ARGMAX" not in ann.content() and not ann.locator(".annotator").count()

    owner = shared.owner("review")
    expect(owner.get_by_role("article", name="ann")).to_contain_text(LUCKY)
    expect(owner.get_by_role("article", name="bo")).to_contain_text(RIGHT)
    press(owner, "Take the answer of bo")
    expect(owner.get_by_text("No item is disputed")).to_be_visible()

    owner.goto(f"{shared.address}/data")
    (item,) = (line for line in map(json.loads, downloaded(owner, "Everything")) if line["kind"] == "item")
    assert (item["gold"]["text"], item["gold"]["programmes"]) == (SENTENCE, {"ENT1": RIGHT})
    assert [(answer["author"], answer["annotation"]["programmes"]["ENT1"]) for answer in item["answers"]] == [
        ("ann", LUCKY),
        ("bo", RIGHT),
        ("adjudicator", RIGHT),
    ]
    (row,) = csv.DictReader(downloaded(owner, "Results"))
    assert row["state"] == "gold" and RIGHT in "".join(row.values())

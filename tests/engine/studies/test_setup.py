import json
import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from engine import SortieError
from engine.factcheck.proof import prove
from engine.models.describers.sortie import Unplanned
from engine.studies.design import Criterion, Crowd, Design, giveaways, workload
from engine.studies.plan import PRESETS, plan_text, read_plan
from engine.studies.pool import Written, cover, pool_of_files, read_outputs
from engine.studies.sample import Shown, normalised, surface_notes
from engine.studies.sampling import Model, draw_sample
from engine.tables.layout.sheets import table_from_rows
from store.studies.visits import Dealable, shuffled

SMALL = replace(PRESETS["sortie"], tables=4, practice=0)


def farms(number):
    return f"Farm,Trees,Hives\nAsh,{10 + number},7\nBirch,{50 + number},3\nCedar,{90 + number},5\nDell,2,9\n".encode()


@pytest.fixture(scope="module")
def pool():
    return pool_of_files("the test's files", [(f"farms-{number}.csv", farms(number)) for number in range(12)])


def written(name, numbers, each=1):
    return Written(name, {f"farms-{at}": [f"{name} {at} {place}" for place in range(each)] for at in numbers})


def drawn(sample, system):
    return [item.table_name for item in sample.items if item.system == system]


def test_a_design_survives_json_and_a_newer_one_is_refused():
    design = replace(PRESETS["dcved"], crowd=Crowd(5, 10, "DONE"), checks=2)
    stored = json.loads(json.dumps(design.to_json()))
    assert Design.from_json(stored) == design
    with pytest.raises(SortieError, match="Upgrade"):
        Design.from_json({**stored, "format": 2})


@pytest.mark.parametrize("name", PRESETS)
def test_a_printed_preset_reads_back_as_itself(name, tmp_path):
    (tmp_path / "study.toml").write_text(plan_text(name).replace("\n", "\r\n"), encoding="utf-8-sig")
    assert read_plan(tmp_path / "study.toml").design == PRESETS[name]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("raters = 6", "raters = 0", "“raters” should be greater than or equal to 1"),
        ("raters = 6", "rater = 6", "“rater” is not a setting. Choose from .* raters"),
        ("tables = 300", 'tables = "300"', "whole number"),
        ("tables = 300", "tables = ", "not TOML.*line 5"),
        (
            "scores = [0, 1, 2]",
            "scores = [0, 1, 10]",
            "criterion, “scores.2.” should be less than or equal to 9",
        ),
        ("scores = [0, 1, 2]", "scores = [0, 1]", "2 scores and 3 labels"),
        ("wrong = [0]", "wrong = [5]", "some of its scores"),
        ('name = "Language Fluency"', "", "“name” is missing"),
        ('name = "Language Fluency"', 'name = " "', "“name” should not be empty"),
        ("scores = [0, 1, 2]", 'scores = "012"', "“scores” should be a list"),
        ("seed = 0", "seed = true", "“seed” should be a whole number"),
        ("seed = 0", "crowd = 3", "In the crowd, it should be a group"),
        ("examples = true", "", "exactly one of folder"),
        ('model = "phrasebook"', "model = 3", "“model” should be text"),
        ('model = "phrasebook"', 'path = "x"', "“path” is not a setting"),
    ],
)
def test_a_fault_in_a_study_file_is_named(old, new, message, tmp_path):
    (tmp_path / "study.toml").write_text(plan_text("sortie").replace(old, new), encoding="utf-8")
    with pytest.raises(SortieError, match=message):
        read_plan(tmp_path / "study.toml")


def test_checks_need_a_criterion_that_can_fail_them():
    with pytest.raises(SortieError, match="Attention checks"):
        replace(SMALL, criteria=(Criterion("Style", "Good?", (0, 1), ("No", "Yes")),), checks=1)


@pytest.mark.parametrize(
    "content",
    [
        'table,sentence\na.csv,"One, two."\na.csv,007\nb.csv,NA\n',
        "Our outputs\n\nSentence;Score;Table_ID\r\nOne, two.;1;a.csv\r\n;;\r\n007;2;a.csv\r\nNA;3;b.csv\r\n",
        '{"table": "a.csv", "text": "One, two."}\n\n{"table": "a.csv", "text": "007"}\n{"id": "b.csv", "text": "NA"}',
        '[{"table": "a.csv", "sentences": ["One, two.", "007"]}, {"table": "b.csv", "sentence": "NA"}]',
        '{\n"a.csv": ["One, two.", "007"],\n"b.csv": "NA"\n}',
        '{"a.csv": [["One, two.", [0], "title"], ["007", [1], "title"]], "b.csv": [["NA", [], "title"]]}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_outputs_are_read_in_every_shape(content, encoding):
    expected = Written("ours", {"a.csv": ["One, two.", "007"], "b.csv": ["NA"]})
    assert read_outputs(content.encode(encoding), "ours.txt") == [expected]


def test_one_file_may_hold_several_systems():
    content = b"system,table,sentence\nA,t,one\nB,t,two\n"
    assert [each.name for each in read_outputs(content, "all.csv")] == ["A", "B"]
    assert read_outputs(content, "all.csv", "B") == [Written("B", {"t": ["two"]})]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,words\na,b\n", "needs a header"),
        ("table,sentence\n", "no sentences"),
        ("table,sentence\na,b\n,c\n", "row 3, names no table"),
        ('{"table": "a", "text": "b"}\n{"table": "a", "text": }', "line 2, is not JSON"),
        ('{"table": "a", "text": "b"}\n\n{"table": "a"}', "line 3, has no “sentence”"),
        ('{"a.csv": [3]}', "at “a.csv”, has something other"),
        ('["a sentence"]', "record 1, is not an object"),
        ("[" * 100_000, "is not JSON"),
    ],
    ids=range(8),
)
def test_a_fault_in_outputs_is_named_by_its_place(content, message):
    with pytest.raises(SortieError, match=message):
        read_outputs(content.encode(), "ours.txt")


def test_tables_are_matched_by_name_or_title_and_the_rest_is_reported(pool):
    names = ["farms-0.csv", "FARMS-1", "C:\\tables\\farms-2.xlsx", "orchards.csv"]
    covered = cover(pool, Written("ours", {name: ["A sentence."] for name in names} | {"farms-3": [""]}))
    assert covered.unmatched == ["orchards.csv"]
    assert covered.missing == [f"farms-{at}.csv" for at in range(3, 12)]


def test_every_system_is_judged_on_the_same_seeded_tables(pool):
    systems = [written("A", range(9), 5), written("B", [*range(3, 12), 99], 3), Model("ours", "phrasebook")]
    sample = draw_sample(SMALL, pool, systems)
    assert drawn(sample, "A") == drawn(sample, "B") == drawn(sample, "ours")
    assert len(drawn(sample, "A")) == 4 and set(drawn(sample, "A")) < {f"farms-{at}.csv" for at in range(3, 9)}
    said = {name: [item.sentence[2:] for item in sample.items if item.system == name] for name in "AB"}
    assert said["A"] == said["B"]
    assert "A has no sentence for 3 tables" in sample.notes[0] and "1 name (farms-99)" in sample.notes[2]
    assert "6 of the 12 tables in all, which leaves 6 eligible" in sample.notes[3]
    assert re.search(r"A 5, B 3, ours [3-5]( to [45])? \(ranked", sample.selection)
    assert f"first sentence for {sum(text.endswith('0') for text in said['A'])} of 4 tables" in sample.selection

    again = draw_sample(SMALL, replace(pool, candidates=pool.candidates[::-1]), systems[::-1])
    assert {item.sentence for item in again.items} == {item.sentence for item in sample.items}
    assert drawn(draw_sample(replace(SMALL, seed=1), pool, systems[:2]), "A") != drawn(sample, "A")


def test_tables_that_cannot_be_used_are_reported():
    long = b"Farm,Trees\n" + b"".join(b"F%d,%d\n" % (at, at) for at in range(600))
    files = [("farms-0.csv", farms(0)), ("farms-1.csv", farms(0)), ("farms-2.csv", long), ("scan.csv", b"%PDF-1.4")]
    sample = draw_sample(SMALL, pool_of_files("files", files), [written("A", range(3))])
    assert sample.design.tables == 1
    for words in ("scan.csv", "same cells", "at most 500 rows", "1 table, not 4"):
        assert words in " ".join(sample.notes)


def test_no_shared_table_and_two_systems_of_one_name_are_refused(pool):
    with pytest.raises(SortieError, match="No table has a sentence from every system"):
        draw_sample(SMALL, pool, [written("A", [0]), written("B", [1])])
    with pytest.raises(SortieError, match="Two systems"):
        draw_sample(SMALL, pool, [written("A", [0]), written("a", [0])])


def test_each_output_gets_our_status_and_copies_are_reported(pool):
    said = ["Cedar had the most trees.", "cedar had the most trees", "Ash had the most trees.", "What a year!"]
    sample = draw_sample(SMALL, pool, [Written(str(at), {"farms-0": [text]}) for at, text in enumerate(said)])
    assert [item.status for item in sample.items] == ["verified", "verified", "refuted", "unchecked"]
    shown = [Shown(item.table_name, item.system, normalised(item.sentence, item.table)) for item in sample.items]
    assert "wrote the same sentence about 1 table" in surface_notes(shown)[0]


def test_a_model_that_searches_is_judged_on_its_first_findings_as_when_it_describes(pool, monkeypatch):
    seeds = []
    monkeypatch.setattr("engine.studies.sampling.load_model", lambda name: object.__new__(Unplanned))
    monkeypatch.setattr("engine.studies.sampling.describe", lambda *_, model, seed: seeds.append(seed) or ["It is."])
    draw_sample(replace(SMALL, tables=2, practice=0), pool, [Model("paper", "paper")])
    assert seeds == [0, 0]


def test_checks_are_proved_false_and_practice_is_on_other_tables(pool):
    sample = draw_sample(replace(SMALL, checks=6, practice=2), pool, [Model("ours", "phrasebook")])
    checks, practice = ([item for item in sample.items if item.kind == kind] for kind in ("check", "practice"))
    assert len({item.sentence for item in checks}) == 6
    assert {prove(item.table, normalised(item.sentence, item.table)).verdict for item in checks} == {"refuted"}
    assert {item.table_name for item in checks} <= set(drawn(sample, "ours"))
    assert [prove(item.table, item.sentence).verdict for item in practice] == ["supported", "refuted"]
    assert not {item.table_name for item in practice} & set(drawn(sample, "ours"))


@pytest.mark.parametrize(
    ("habits", "expected"),
    [
        (["Ash Farm 's Yield was 5 % , on May 2 , 2008", "Ash Farm’s “yield” was 5%, on May 2, 2008."],
         "ash farm's yield was 5%, on may 2, 2008."),
        (["the Re - Election ( 3 - 1 ) cost $ 5 .", "The re-election (3–1) cost $5",
          "the re-election -LRB- 3-1 -RRB- cost $5"],
         "the re-election (3-1) cost $5."),
        (["a change of - 5 and .250 or 3 . 5", "A change of −5 and .250 or 3.5."], "a change of -5 and .250 or 3.5."),
        (["He is 6'2\" and she is 5'9\" tall"], "he is 6'2\" and she is 5'9\" tall."),
        (["It drew 1,234,567 and 20\u202f000 fans", "it drew 1234567 and 20000 fans ."],
         "it drew 1234567 and 20000 fans."),
        (["On May 2 ,300 came"], "on may 2, 300 came."),
    ],
)  # fmt: skip
def test_normalising_hides_habits_and_keeps_values(habits, expected):
    table = table_from_rows(["Score", "Gain"], [["3 - 1", "3.5"], ["2 - 2", "-5"]], "Games")
    assert {normalised(sentence, table) for sentence in [*habits, expected]} == {expected}


@pytest.mark.parametrize(
    "sentence",
    [
        "in 1805 . 2 towns shrank.",
        "in 1805 : 2 towns shrank.",
        "in 1805 - 2 towns shrank.",
        "goal difference - 5.",
        "ash won - the others lost.",
        "ash rose by 1,250.",
    ],
)
def test_normalising_leaves_what_could_be_read_two_ways(sentence):
    assert normalised(sentence, table_from_rows(["Town", "Rise"], [["Ash", "1,250"], ["Elm", "2,5"]], "")) == sentence


def test_marks_that_only_some_systems_have_are_reported():
    said = {"A": "it had <unk> ({}).", "B": "It had 20,000 ({}).", "C": "it had one; ({})."}
    outputs = [Shown(str(at), system, text.format(at)) for at in range(3) for system, text in said.items()]
    first, second, third = surface_notes(outputs)
    assert "of A have “<unk>” (3 sentences), which" in first and "of C have “;”" in third
    assert "of B have a thousands separator (3 sentences), a capital at the start" in second
    assert surface_notes([output for output in outputs if output.system == "A"]) == []


def test_the_workload_and_a_system_named_in_the_instructions():
    assert workload(PRESETS["sortie"], 5) == (1500, 9000, 6, 1500)
    assert workload(replace(PRESETS["sortie"], crowd=Crowd(40), checks=2), 5) == (1500, 9000, 225, 42)
    assert giveaways(SMALL, ["PLOG", "Human"]) == []
    assert len(giveaways(replace(SMALL, instructions="Is plog better?"), ["PLOG", "LOG"])) == 1


def test_shuffling_is_fair_and_keeps_a_table_from_following_itself():
    cards = [Dealable(at, str(at // 5), str(at % 5)) for at in range(100)]
    orders = [shuffled(cards, Random(seed)) for seed in range(200)]
    assert all(sorted(order) == cards for order in orders)
    assert not any(a.table == b.table for order in orders for a, b in zip(order[:90], order[1:], strict=False))
    assert min(Counter(order[0].system for order in orders).values()) > 20

from collections import Counter
from contextlib import suppress
from itertools import islice, product
from random import Random
from types import SimpleNamespace

import pytest
import torch

import engine
from engine.descriptions.training_data import Example, Snapshot
from engine.models.catalogue import COMPACT_READER
from engine.models.reader.compact import CompactEncoder
from engine.models.reader.folder import COMPACT, load_network, new_network
from engine.models.reader.reading import TrainedReader
from engine.reader.filling import filled
from engine.reader.points import Guess, Reading
from engine.reader.tiers.paths import cell_shares
from engine.reader.verdicts import estimate
from engine.text.template import Template
from train.loop.team import Team
from train.reader import supply
from train.reader.corrections import teach_reader
from train.reader.invented.layouts import Layout, lay_out
from train.reader.invented.lessons import invented_lesson
from train.reader.invented.notation import read_domains
from train.reader.lessons import Unteachable
from train.reader.objective import Objective
from train.reader.paths import examples_in, fitted
from train.reader.published.crowd import crowd_lesson
from train.reader.published.hierarchies import with_figures
from train.reader.published.logic2text import formed_lesson

VECTORS = CompactEncoder().vectors
CLINICS = """== Visits by clinic
rows: grid year
dim clinic: Clinic = Northside; Elmwood; Kingsway
measure visits: Visits = 200..9000
Patients at [Elmwood|Elmwood] fell #1% from <year1> to <year2>. :: #1 growth low visits {Elmwood} +year2 -year1
"""


def spelt(lesson):
    terms, (point,) = lesson.scene.terms, lesson.points
    return point.operation, terms[point.measure].text, [(own.side, terms[own.term].kind) for own in point.filters]


@pytest.mark.parametrize(
    ("changes", "wanted"),
    [
        ({}, ("growth", "column", [("both", "member"), ("+", "literal"), ("-", "literal")])),
        ({"is_time_across": True}, ("growth", "spread", [("both", "member"), ("+", "literal"), ("-", "literal")])),
        ({"across": "clinic"}, ("growth", "column", [("+", "literal"), ("-", "literal")])),
        ({"dropped": {"Elmwood"}}, ("lacks", "fixed", [])),
    ],
)
def test_a_lines_points_follow_the_tables_layout(tmp_path, changes, wanted):
    (tmp_path / "own.txt").write_text(CLINICS)
    (domain,) = read_domains([tmp_path / "own.txt"])
    cells = {name: name for name in domain.dimensions["clinic"].members}
    layout = Layout(domain, Random(0), lay_out(domain, [domain], Random(0)).periods, "Visits", cells=cells, **changes)
    lesson = invented_lesson(domain.lines[0], layout, Random(0), VECTORS)
    operation, measure, filters = spelt(lesson)
    assert (operation, lesson.scene.terms[lesson.points[0].measure].kind, filters) == wanted
    assert ("elmwood" in measure.lower()) == ("across" in changes)
    assert [lesson.scene.tokens[at].text for at in lesson.foreign] == ["elmwood"] * ("dropped" in changes)


def test_nearly_every_line_of_the_wordings_can_be_taught():
    domains, random, counts = [own for own in read_domains() if own.shape], Random(0), Counter()
    for domain in domains[::6]:
        cells = {member: member for own in domain.dimensions.values() for member in own.members}
        layout = Layout(domain, random, lay_out(domain, domains, random).periods, domain.titles[0], cells=cells)
        for line in domain.lines:
            counts["all"] += 1
            with suppress(Unteachable):
                counts["taught"] += len(invented_lesson(line, layout, random, VECTORS).points) >= len(line.points)
    assert counts["taught"] > 0.9 * counts["all"] > 1000


def test_a_line_outside_the_notation_is_refused_with_its_place(tmp_path):
    (tmp_path / "own.txt").write_text(CLINICS.replace("growth", "grew"))
    with pytest.raises(engine.SortieError, match=r"own\.txt:5 .* no operation grew"):
        read_domains([tmp_path / "own.txt"])


def test_a_gold_form_becomes_points(orchards):
    form = "greater { hop { filter_eq { all_rows ; orchard ; brook end } ; trees } ; hop { filter_eq { all_rows ; orchard ; ash farm } ; trees } } = true"  # noqa: E501
    lesson = formed_lesson(orchards, "brook end has more trees than ash farm .", form, VECTORS, Random(0))
    assert spelt(lesson) == ("more", "Trees", [("+", "member"), ("-", "member")])


SHOPS = engine.parse_table(
    "Shop,Town,Sales,Result\nAsh,Leeds,40,W 2-1\nElm,York,0,L 0-3\nFir,Leeds,12,W 1-0\nOak,Hull,7,L 1-2"
)


@pytest.mark.parametrize(
    ("sentence", "label", "verdict"),
    [
        ("ash sold 40", "3 figure C A=w1", "supported"),
        ("over 3 shops sold under 40", "2 count > C<w6", "refuted"),
        ("fir sold least in leeds", "1 name is:A C low B=w5", "supported"),
        ("fir sold 28 fewer than ash", "3 difference C low +A=w1 -A=w6", "supported"),
        ("ash and oak won", "1 which is:A D^#1 :: 3 which is:A D^#1", "refuted"),
        ("only elm had no sales", "2 only is:A C=#2", "supported"),
        ("no leeds shop sold over 90", "1 some not B=w2 +C>w6", "supported"),
        ("ash won three in a row", "3 lacks", "unknown"),
    ],
)
def test_a_crowd_workers_sentence_with_its_label_gets_the_right_verdict(sentence, label, verdict):
    points = crowd_lesson(SHOPS, sentence, label, VECTORS).points
    told = SimpleNamespace(name="", vectors=VECTORS, read=lambda _: Reading([[Guess(own, 1)] for own in points], {}))
    assert estimate(SHOPS, sentence, told).verdict == verdict


@pytest.mark.parametrize("label", ["9 figure C A=w1", "3 figure Z", "3 grew C", "1 figure C", "3 figure C B=w2"])
def test_a_label_that_does_not_fit_teaches_nothing(label):
    with pytest.raises(Unteachable):
        crowd_lesson(SHOPS, "ash sold 40", label, VECTORS)


def test_the_scorer_of_paths_learns_from_addresses_and_carries_over_to_another_table():
    def quoting(groups, ways):
        rows = [
            f"{group},,\n  Young,{31 + at}.5,{62 + at}.5\n  Old,{18 + at}.5,{55 + at}.5"
            for at, group in enumerate(groups)
        ]
        table, random = engine.parse_table("\n".join([f"Group,{ways[0]},{ways[1]}", *rows])), Random(0)
        for (at, group), (step, age), (letter, way) in product(
            enumerate(groups), enumerate(("young", "old")), zip("BC", ways, strict=True)
        ):
            sentence = f"Among {age} {group}, {{{letter}{3 + 3 * at + step}}}% went {way}."
            yield from examples_in(*with_figures(table, sentence, VECTORS, random))

    weights = fitted(list(quoting(("women", "men"), ("cycling", "walking"))))
    others = list(quoting(("owners", "tenants", "lodgers"), ("fishing", "skating")))
    assert len(others) == 12
    assert all((shares := cell_shares(own, weights))[cell] == shares.max() > 0.5 for own, cell in others)


def test_a_lesson_depends_only_on_its_number_and_held_out_domains_are_in_none():
    first, second = (supply.mixed([(supply.invented(VECTORS), 1)], 16) for _ in range(2))
    assert first(400).scene.text == second(400).scene.text != first(3).scene.text
    held = {member for own in read_domains() if supply.is_held_out(own.titles[0]) for member in own.titles[:1]}
    assert held and held.isdisjoint(first(at).scene.table.title for at in range(320))


def test_the_network_learns_a_few_lessons_by_heart():
    torch.manual_seed(0)
    network = new_network(COMPACT)
    objective, optimiser = Objective(network), torch.optim.Adam(network.parameters(), 2e-3)
    lessons = list(islice((own for own in supply.invented(VECTORS)(Random(1)) if len(own.points) == 1), 4))
    batch = objective.collate(lessons)
    for _ in range(70):
        optimiser.zero_grad()
        objective(batch, 0)[0].backward()
        optimiser.step()
    for lesson in lessons:
        (found,) = (own[0].point for own in TrainedReader(network, "new").read(lesson.scene).points)
        assert (found[:3], set(found.filters)) == (lesson.points[0][:3], set(lesson.points[0].filters))


def test_corrections_teach_a_word_for_a_column_on_a_table_that_they_were_not_about(tmp_path):
    def hives(names):
        rows = (f"{name},{31 + 7 * at},{90 - 9 * at},{at * at + 2}" for at, name in enumerate(names))
        return engine.parse_table("\n".join(["Hive,Frames,Honey,Queens", *rows]))

    taught, other = hives(["Alder", "Birch", "Cedar", "Damson", "Elder", "Fir"]), hives(["Oak", "Pine", "Rowan"])
    programme = 'SELECT(<Honey>, ARGWHERE(<Hive>, EQ("{}")))'
    gold = [
        engine.fill(taught, f"{name} skepped [ENT1].", {"ENT1": programme.format(name)})
        for name in taught.columns[0].texts
    ]
    snapshot = Snapshot({"t": taught}, [Example.gold("t", own) for own in gold * 3])

    def value(folder):
        found = filled(other, Template.parse("Pine skepped [ENT]."), TrainedReader(load_network(folder)[0], "own"))
        return found.slots[0].outcome and found.slots[0].outcome.value

    assert teach_reader(COMPACT_READER, snapshot, Team("fp32"), tmp_path, lambda *_: None)
    assert value(COMPACT_READER) != 81 == value(tmp_path)
    assert not teach_reader(tmp_path, snapshot, Team("fp32"), tmp_path / "again", lambda *_: None)

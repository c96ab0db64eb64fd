from random import Random

import pytest

import engine
from engine import SortieError, parse_table
from engine.descriptions.description import Description, fill
from engine.descriptions.sampling import Candidates, FreeText, SampledSentence
from engine.language.execution.choices import draw_choices, opened
from engine.language.execution.executor import evaluate
from engine.language.parser import parse
from engine.models.describers.joined import Joined
from engine.models.symbolic.guesses import masked_guesses
from train.cuda_check.bench import write_random_backbone


@pytest.mark.parametrize(
    ("written", "template"),
    [
        ("Ash Farm has 7 trees, the most.", "[ENT1] has [ENT2] trees, the most."),
        ("[ENT] has the 2nd highest yield, 980.", "[ENT1] has the 2nd highest yield, [ENT2]."),
        ("(ENT) has more trees than (ENT).", None),
    ],
)
def test_guessed_entities_become_slots(orchards, written, template):
    if template is None:
        with pytest.raises(SortieError, match="needs a slot"):
            masked_guesses(written, orchards)
    else:
        assert masked_guesses(written, orchards).template == template


class Guesser(FreeText):
    name = "guesser"
    scores = {"Bees love Ash Farm.": 0.9, "Ash Farm has the highest yield.": 0.2, "It is a table.": 1}

    def draw(self, tables, count, seeds, explains=False):
        return [Candidates([SampledSentence(Description(text, [], [], self.name)) for text in self.scores])]

    def rate(self, tables, sentences):
        return [[0.9 if "Bees" in text else 0.2 for text in own] for own in sentences]


def test_joined_to_sortie_a_writers_wrong_name_is_computed_and_verified_ones_lead(orchards):
    found = engine.describe(orchards, model=Joined(engine.load_model("sortie"), Guesser(), "sortie+guesser"))
    assert (found[0].text, found[0].status) == ("Cold Comfort has the highest yield.", "verified")
    assert [(each.status, each.system) for each in found[1:]] == [("computed", "sortie+guesser")]


def test_what_is_refuted_or_failed_is_never_offered(orchards):
    def candidate(programme, score):
        return SampledSentence(fill(orchards, "[ENT1] has the highest yield.", {"ENT1": programme}), score)

    right, wrong = (candidate(f"SELECT(<Orchard>, {op}(<Yield>))", s) for op, s in (("ARGMAX", 0.1), ("ARGMIN", 0.9)))
    assert Candidates([wrong, candidate("MAX(", 1), right, right]).offered == [right.description]


def test_a_filling_that_repeats_a_value_or_spills_a_list_ranks_last(orchards):
    best, worst = (f"SELECT(<Orchard>, {operator}(<Yield>))" for operator in ("ARGMAX", "ARGMIN"))
    twice, spilt, sound = (
        SampledSentence(fill(orchards, "[ENT1] lies beside [ENT2].", {"ENT1": best, "ENT2": second}), score)
        for second, score in ((best, 0.9), ("UNIQUE(<Orchard>)", 0.8), (worst, 0.1))
    )
    assert Candidates([twice, spilt, sound]).offered == [each.description for each in (sound, twice, spilt)]


@pytest.mark.parametrize("family", ["gpt2", "t5"])
def test_an_instruction_model_is_asked_with_the_table_and_a_seed(tmp_path, orchards, family):
    system = engine.load_model(f"sortie+instruct:{write_random_backbone(tmp_path / family, family, positions=2048)}")
    first, again, other = (system.writer.draw([orchards], 2, [seed])[0] for seed in (0, 0, 1))
    assert first == again != other
    assert all(found.slots for found in engine.describe(orchards, model=system))


@pytest.mark.parametrize(
    ("guessed", "programme", "is_like"),
    [
        ("Ash Farm", "SELECT(<Orchard>, 2)", True),
        ("Ash Farm", "SELECT(<Valley>, 1)", False),
        ("Ash Farm", "UNIQUE(<Orchard>)", False),
        ("7", "MAX(<Trees>)", True),
        ("7", "SELECT(<Orchard>, 1)", False),
        ("7", "MAX(<Planted>)", False),
        ("1998", "MAX(<Planted>)", True),
        ("1998", "COUNT(<Orchard>)", False),
        ("1:05:00", "MAX(<Picking time>)", True),
        ("1:05:00", "MAX(<Trees>)", False),
    ],
)
def test_a_guess_shows_what_kind_of_value_belongs(orchards, guessed, programme, is_like):
    guesses = masked_guesses(f"[ENT] was before {guessed} and [ENT].", orchards).guesses
    assert list(guesses) == ["ENT2"]
    assert guesses["ENT2"].is_like(evaluate(parse(programme), orchards, {})) == is_like


def test_a_free_choice_takes_the_favoured_row_only_if_its_list_has_it(orchards):
    eastern = {"ENT1": opened(parse('SELECT(SELECT(<Orchard>, ARGWHERE(<Valley>, EQ("East"))), 1)'))}

    def drawn(row):
        draws = (draw_choices(orchards, eastern, Random(s), favoured={"ENT1": {"Orchard": row}}) for s in range(20))
        return {draw.results["ENT1"].text for draw in draws}

    assert drawn(4) == {"Elm Rise"}
    assert drawn(1) == {"Ash Farm", "Cold Comfort", "Elm Rise"}


class Reciter(FreeText):
    name = "reciter"

    def __init__(self, *sentences):
        self.sentences = sentences

    def draw(self, tables, count, seeds, explains=False):
        return [Candidates([SampledSentence(Description(text, [], [], self.name)) for text in self.sentences])]


def joined_to(*sentences):
    return Joined(engine.load_model("sortie"), Reciter(*sentences), "sortie+reciter")


@pytest.mark.parametrize(("orchard", "trees"), [("Ash Farm", 120), ("Elm Rise", 80)])
def test_the_writer_chooses_the_row_and_the_programme_its_figure(orchards, orchard, trees):
    (found,) = engine.describe(orchards, model=joined_to(f"{orchard} has 999 trees."))
    assert found.text == f"{orchard} has {trees} trees."


def test_wording_that_the_samples_share_leads_and_a_value_of_another_kind_trails():
    table = parse_table("Bird,Nests\nWren,3\nOwl,5\nJay,9\n")
    rare, common = "Wren sings at dawn.", "Everyone loves Owl."

    def first(*samples):
        return joined_to(*samples).draw([table], len(samples), [0])[0].ranked[0].description.template

    assert first(rare, common, common) == "Everyone loves [ENT1]."
    assert first(common, rare, rare) == "[ENT1] sings at dawn."
    assert first(rare, *["Everyone came in 1999."] * 3) == "[ENT1] sings at dawn."

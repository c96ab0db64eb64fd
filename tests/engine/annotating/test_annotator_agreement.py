import json
from dataclasses import replace

import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from engine.annotating.agreement import NO_OVERLAP, Judgement, Share, agreement
from engine.annotating.annotation import Annotation
from engine.annotating.differences import claims_alike, slots_alike

BEST, TOP = "SELECT(<Orchard>, ARGMAX(<Yield>))", "MAX(<Yield>)"
WORDS = {"ENT1": "Cold Comfort", "ENT2": "2100"}
PLAIN = Annotation("[ENT1] leads with [ENT2].", {"ENT1": BEST, "ENT2": TOP}, ("ENT1", "ENT2"), WORDS)
LOOKED_UP = PLAIN.with_programme("ENT2", "SELECT(<Yield>, ARGWHERE(<Orchard>, EQ([ENT1])))")
LUCKY = PLAIN.with_programme("ENT2", "SELECT(<Yield>, 3)")
ONE_SLOT = Annotation("[ENT1] leads with 2100.", {"ENT1": BEST}, ("ENT1",), {"ENT1": "Cold Comfort"})


@pytest.fixture
def measure(orchards):
    def likeness(_item, part, first, second):
        return (slots_alike if part == "slots" else claims_alike)(orchards, first, second)

    def measuring(*items, hidden=(), likeness=likeness):
        """Each item is what ann, bob and cy gave: an annotation, or another verdict."""
        judgements = [
            Judgement(
                item, author, *((given, PLAIN) if isinstance(given, str) else ("gold", given)), item not in hidden
            )
            for item, answers in enumerate(items)
            for author, given in zip(("ann", "bob", "cy"), answers, strict=False)
        ]
        return agreement(judgements, likeness)

    return measuring


def counts(figures):
    return {name: share[:2] for name, share in figures.shares.items()}


def test_each_measure_counts_the_pairs_that_it_applies_to(measure):
    claimed = replace(PLAIN, claim=f"IS({TOP}, EQ(2100))")
    found = measure(
        (PLAIN, PLAIN),
        (PLAIN, LOOKED_UP),
        (PLAIN, LUCKY),
        (PLAIN, replace(PLAIN, order=("ENT2", "ENT1"))),
        (PLAIN, ONE_SLOT),
        (claimed, replace(PLAIN, claim=f"IS({TOP}, EQ([ENT2]))")),
        (claimed, replace(PLAIN, template="[ENT1] leads, with [ENT2].")),
        (PLAIN, "rejected"),
        (PLAIN,),
    )
    assert (found.answered_items, found.overall.items) == (9, 8)
    assert counts(found.overall) == {
        "verdict": (7, 8),
        "slots": (6, 7),
        "programmes": (4, 7),
        "behaviour": (5, 7),
        "claim": (1, 2),
        "order": (5, 6),
        "free_order": (4, 5),
    }


def test_figures_by_people_and_by_whether_the_suggestion_was_shown(measure):
    found = measure((PLAIN, PLAIN, PLAIN), (PLAIN, LUCKY, PLAIN), hidden={1})
    assert (counts(found.shown)["behaviour"], counts(found.hidden)["behaviour"]) == ((3, 3), (1, 3))
    assert {people: counts(figures)["behaviour"] for people, figures in found.by_people.items()} == {
        ("ann", "bob"): (1, 2),
        ("ann", "cy"): (2, 2),
        ("bob", "cy"): (1, 2),
    }


def test_kappa_is_over_the_verdicts(measure):
    found = measure((PLAIN, LUCKY), (PLAIN, PLAIN), ("rejected", "rejected"), (PLAIN, "rejected"), ("draft",))
    assert found.overall.verdicts.fleiss_kappa.value == pytest.approx(fleiss_kappa([[2, 0], [2, 0], [0, 2], [1, 1]]))


@pytest.mark.parametrize("items", [[], [(PLAIN,), (LUCKY,)]])
def test_without_overlap_there_is_a_reason_and_no_figure(measure, items):
    found = json.loads(json.dumps(measure(*items).to_json(), allow_nan=False))
    assert found["reason"] == NO_OVERLAP and found["by_people"] == []
    assert found["overall"]["verdict"] == {"agreeing": 0, "pairs": 0, "share": None}
    assert found["overall"]["verdict_beyond_chance"]["fleiss_kappa"] is None


def test_no_share_is_given_while_comparisons_are_outstanding(measure):
    shares = measure((PLAIN, PLAIN), (PLAIN, LUCKY), likeness=lambda *_: None).overall.shares
    assert (str(shares["behaviour"]), str(shares["programmes"])) == ("comparing…", "50% (1 of 2)")


def test_only_unanimity_reads_as_all():
    assert [str(Share(n, 1000)) for n in (999, 1000)] == ["99% (999 of 1,000)", "100% (1,000 of 1,000)"]

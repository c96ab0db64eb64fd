"""Agreement as rows of text, for the page and the command alike."""

from collections.abc import Mapping

from engine.annotating.agreement import MEASURES, AgreementFigures, AnnotatorAgreement

Rows = dict[str, dict[str, str]]
KAPPA = "Verdict, Fleiss' κ"


def by_suggestion(found: AnnotatorAgreement) -> Rows:
    return _rows({"All": found.overall, "Suggestion shown": found.shown, "Suggestion hidden": found.hidden})


def by_people(found: AnnotatorAgreement) -> Rows:
    return _rows({" and ".join(people): figures for people, figures in found.by_people.items()})


def _rows(groups: Mapping[str, AgreementFigures]) -> Rows:
    return {
        name: {
            "Items": f"{figures.items:,}",
            **{measure.label: str(figures.shares[key]) for key, measure in MEASURES.items()},
            KAPPA: _kappa(figures),
        }
        for name, figures in groups.items()
    }


def _kappa(figures: AgreementFigures) -> str:
    if not figures.items:
        return "no pairs"
    kappa = figures.verdicts.fleiss_kappa.value
    return "undefined: one verdict only" if kappa is None else f"{round(kappa, 2) + 0:.2f}"


def coverage(found: AnnotatorAgreement) -> str:
    return f"Items with answers from two or more people: {found.overall.items:,} of {found.answered_items:,} answered."

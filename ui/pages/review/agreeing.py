"""The Agreement section."""

import pandas as pd
import streamlit as st

from engine.annotating.agreement import MEASURES, AnnotatorAgreement
from store.database import Database
from store.workbench.records import Collection
from ui.pages.review.ledgers import current_ledger
from ui.workflows.agreement_figures import KAPPA, by_people, by_suggestion, coverage
from ui.workflows.answer_comparison import agreement_so_far, full_agreement

_HEADLINES = ("programmes", "behaviour", "order")


def show_agreement(database: Database, collection: Collection) -> None:
    ledger = current_ledger(database, collection)
    found, waiting = agreement_so_far(ledger)
    if found.reason:
        advice = " Raise the collection's overlap to 2 on Collections." if collection.settings.overlap == 1 else ""
        st.info(found.reason + advice)
        return
    progress = st.empty()
    _show(found, collection)
    if waiting:
        # The other figures show meanwhile, and leaving the page loses no comparison.
        full_agreement(
            database,
            ledger,
            lambda done, total: progress.progress(done / total, f"Comparing behaviour: {done:,} of {total:,} pairs"),
        )
        st.rerun()


def _show(found: AnnotatorAgreement, collection: Collection) -> None:
    st.caption(f"Before adjudication. {coverage(found)} Each figure counts pairs of answers to one item.")
    with st.container(horizontal=True):
        for name in _HEADLINES:
            share, measure = found.overall.shares[name], MEASURES[name]
            percent, _, counts = str(share).partition(" (")
            pairs = counts.replace(")", " pairs")
            st.metric(
                measure.label,
                percent,
                pairs or None,
                delta_color="off",
                delta_arrow="off",
                help=measure.meaning,
                border=True,
            )
    st.dataframe(pd.DataFrame(by_suggestion(found)).rename_axis("Agreement on"), height="content")
    if not found.hidden.items and not collection.settings.blind_share:
        st.caption(
            "People who saw the same suggestion agree too easily. On Collections you can hide it for a share of items."
        )
    st.markdown("**By pair of annotators**")
    st.dataframe(pd.DataFrame(by_people(found)).T.rename_axis("Annotators"))
    with st.expander("What each figure counts"):
        lines = [f"- **{label}.** {meaning}" for label, meaning in MEASURES.values()]
        lines.append(
            f"- **{KAPPA}.** Agreement beyond chance. It is undefined while every answer has the same verdict."
        )
        st.markdown("\n".join([*lines, "\nA revision made after the item's ruling does not count."]))

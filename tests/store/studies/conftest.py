from dataclasses import replace

import pytest

from engine.studies.plan import PRESETS
from engine.studies.sample import Sample, StudyItem
from engine.tables.layout.sheets import table_from_rows
from store.database import Database
from store.studies.managing import create_study


@pytest.fixture
def database(either_database):
    opened = Database()
    yield opened
    opened.engine.dispose()


@pytest.fixture
def draft():
    def create(database, name="Trial", systems=2, **settings):
        """A sentence spells out its table and system, so that a test can tell what it was shown."""
        design = replace(PRESETS["sortie"], **{"tables": 3, "raters": 2, "practice": 0, **settings})
        tables = [
            table_from_rows(["Farm", "Trees"], [["Ash", str(at)], ["Elm", "-1"]], "Farms")
            for at in range(design.tables)
        ]
        names = [f"system{at}" for at in range(systems)]
        items = [
            StudyItem("output", f"table{at}", table, f"Table{at} by {system}", "unchecked", system)
            for at, table in enumerate(tables)
            for system in names
        ]
        items += [StudyItem("check", "table0", tables[0], f"Check {at}", "refuted") for at in range(design.checks)]
        return create_study(database, name, Sample(design, names, items, "a test", design.tables))

    return create

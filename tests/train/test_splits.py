import json

from engine import fill, parse_table
from engine.tables.table import fingerprint
from store import Store
from store.tables import VALIDATION, hold_tables
from train import Run, load_recipe, train_run
from train.loop.training_set import load_training_set


def test_a_run_trains_on_neither_validation_tables_nor_its_data_sets_test_tables(tmp_path, brief_teaching):
    store, tables = Store(), [parse_table(f"Pet,Age\nRex,1\nTom,{age}\n", f"Pets {age}") for age in range(2, 6)]
    for table in tables:
        store.save(table, fill(table, "The highest age is [ENT1].", {"ENT1": "MAX(<Age>)"}))
    with store._database.writing() as connection:
        hold_tables(connection, [fingerprint(tables[1])], VALIDATION)
    (tmp_path / "logic2text").mkdir()
    for name, age in (("valid", "4"), ("test", "5")):
        cells = {"table_header": ["pet", "age"], "table_cont": [["rex", "1"], ["tom", age]]}
        record = {"url": name, "topic": "", "sent": "", "logic_str": "", **cells}
        (tmp_path / "logic2text" / f"{name}.json").write_text(json.dumps([record]))
    recipe = load_recipe("corrections", invented_tables=0, steps=1, steps_per_correction=0, batch_size=2)
    run = Run.create(recipe, snapshot=store.snapshot(), data=tmp_path)
    training_set = load_training_set(run, lambda done, total: None)
    assert [training_set.tables[example.table_id].title for example in training_set.examples] == ["Pets 2"]
    assert {table.title for table in training_set.validation.tables.values()} == {"Pets 3", "Pets 4"}
    train_run(run)
    assert (len(run.progress["corrections"]), len(run.progress["validation"]), run.progress["dropped"]) == (1, 2, 1)

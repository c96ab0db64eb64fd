from engine import parse_table
from engine.tables.table import fingerprint

# Stores keep fingerprints, so a change would let their test tables into training.
STORED = "1df7d347784cacdf88521b5ab115a1d9759ca5093bd4db6c8c4436c7d96d0417"


def test_a_fingerprint_never_changes_and_survives_another_order_and_spelling():
    assert fingerprint(parse_table('Town,Rain (mm),Rain (mm)\nÉvry,"1,200",3\nSt. Ives,n/a,4\n')) == STORED
    assert fingerprint(parse_table("rain ( mm );town;rain ( mm )\n4;st ives;n / a\n3;évry;1200\n")) == STORED
    assert fingerprint(parse_table('Town,Rain (mm),Rain (mm)\nÉvry,"1,200",3\nSt. Ives,n/a,5\n')) != STORED

import re

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from engine import SortieError, parse_table
from engine.models.common.scene import Scene
from engine.models.pretrained.prompts import TEMPLATE_TOKENS, Reader, Tokeniser, cut_to_fit, linearise
from engine.models.pretrained.settings import Settings
from train.cuda_check.bench import FAMILIES, write_random_backbone

# The example in B.1 of the paper.
PAPER = (
    "Given the table titled 1992 - 1993 Vancouver Canucks Season, in row 1, the Date is May 2, the Visitor is Los "
    "Angeles, the Score is 2-5, the Series is 1-0, the Attendance is 16150; in row 5, the Date is May 5, the Visitor "
    "is Los Angeles, the Score is 6-3, the Series is 1-1, the Attendance is 16150; in row 9, the Date is May 9, the "
    "Visitor is Los Angeles, the Score is 7-2, the Series is 2-2, the Attendance is 16150. Start Describing: "
)
WELLS = parse_table("Well,Depth\n" + "".join(f"Well {a}{b},{ord(a)}{ord(b)}\n" for a in "ABCD" for b in "wxyz"))


def words(text):
    return len(text.split())


def rows_in(passage):
    return [int(number) for number in re.findall(r"in row (\d+)", passage.text)]


@pytest.fixture(scope="module", params=FAMILIES)
def tokeniser(request, tmp_path_factory):
    folder = write_random_backbone(tmp_path_factory.mktemp("tiny"), request.param, ["Well Depth"])
    return Tokeniser((folder / "tokenizer.json").read_text(encoding="utf-8"))


def test_the_papers_own_example():
    shown = {0: "May 2,Los Angeles,2-5,1-0,16150", 4: "May 5,Los Angeles,6-3,1-1,16150"}
    shown[8] = "May 9,Los Angeles,7-2,2-2,16150"
    lines = ["Date,Visitor,Score,Series,Attendance", *(shown.get(at, f"June {at},Home,1-1,0-0,9") for at in range(9))]
    table = parse_table("\n".join(lines), "1992 - 1993 Vancouver Canucks Season")
    passage = linearise(table, range(5), list(shown))
    assert passage.text == PAPER
    assert [PAPER[slice(*span)] for span in (passage.names[2], passage.cells[2, 4])] == ["Score", "6-3"]


def test_no_title_an_empty_cell_and_a_long_one():
    table = parse_table(f'Name,Note\nAnn,\nBo,"a\n{"b" * 300}"')
    assert linearise(table, [0, 1], [0, 1]).text == (
        "Given the table, in row 1, the Name is Ann, the Note is empty; "
        f"in row 2, the Name is Bo, the Note is a {'b' * 98}. Start Describing: "
    )


@pytest.mark.parametrize(
    ("template", "context", "rows"),
    [
        ("[ENT1] is deepest.", 1000, list(range(1, 17))),
        # A row is 12 words, and the opening and closing are 5.
        ("[ENT1] is deepest.", 41, [1, 2, 3]),
        ("[ENT1] is deepest.", 40, [1, 2]),
        ("At 67119, [ENT1] is less deep than Well Dz.", 41, [1, 9, 16]),
        ("At 67119, [ENT1] is less deep than Well Dz.", 17, [16]),
    ],
)
def test_whole_rows_are_dropped_and_those_that_the_template_names_go_last(template, context, rows):
    passage = cut_to_fit(Scene.of(WELLS, template), context, words)
    assert rows_in(passage) == rows
    assert words(passage.text) <= context


def test_the_columns_are_named_when_no_row_fits():
    passage = cut_to_fit(Scene.of(WELLS, "[ENT1] is deepest."), 3, words)
    assert passage.text == "Given the table, the columns are Well, Depth. Start Describing: "


@pytest.mark.parametrize(("context", "positions"), [(1, 1024), (70, 1024), (5000, 150), (5000, 5000)])
def test_slots_and_operands_are_found_however_much_is_cut(tokeniser, context, positions):
    reader = Reader(tokeniser, Settings(context=context), positions)
    scene = Scene.of(WELLS, "[ENT1] is [ENT2] deeper than Well Dz")
    reading = reader.read(scene)

    def text(span):
        return tokeniser.decode(reading.ids[slice(*span)])

    assert text(reading.template) == scene.links.text
    assert [text(span) for span in reading.slots] == ["[ENT1]", "[ENT2]"]
    found = [reading.cut_cells.get(at) or text(span) for at, span in enumerate(reading.operands)]
    assert found == ["Well", "Depth", "Well Dz", *WELLS.columns[0].texts[:-1]]
    assert bool(reading.cut_cells) == (positions < 5000)
    assert len(reading.ids) <= positions
    assert len(reader.prompt(WELLS, "count")) + TEMPLATE_TOKENS <= positions


def test_names_that_the_model_has_no_room_for_are_refused(tokeniser):
    table = parse_table(f"Well,{'how deep ' * 20}\nA,1\nB,2")
    with pytest.raises(SortieError, match="fewer columns"):
        Reader(tokeniser, Settings(), 100).read(Scene.of(table, "[ENT1] is deepest."))


def test_only_a_logic_type_changes_the_papers_prompt(tokeniser):
    def prompt(style, **settings):
        return tokeniser.decode(Reader(tokeniser, Settings(**settings), 1024).prompt(WELLS, style))

    whole = linearise(WELLS, [0, 1], range(16)).text.strip()
    assert prompt("plain") == prompt("logicnlg") == prompt("count", logic_types=False) == whole
    assert prompt("count") == f"Count. {whole}"


def test_special_tokens_in_cells_stay_text(tokeniser):
    cells = ["</s>", "<|endoftext|>", "[ENT1]", "<pad> <s>"]
    table = parse_table("Tag </s>,Uses\n" + "".join(f"{cell},{at}\n" for at, cell in enumerate(cells)), "<s> [ENT]")
    reading = Reader(tokeniser, Settings(), 1024).read(Scene.of(table, "[ENT1] is used most."))
    assert [token for token in reading.ids if token in tokeniser.special] == tokeniser.opening + tokeniser.closing
    assert [tokeniser.decode(reading.ids[slice(*span)]) for span in reading.operands] == ["Tag </s>", "Uses", *cells]
    assert [span[0] for span in reading.slots] == [reading.template[0]]


def test_a_vocabulary_like_t5s_which_holds_its_special_tokens_and_drops_characters():
    special = ["<pad>", "</s>", "<unk>"]
    pieces = [*((token, 0.0) for token in special), *((character, -5.0) for character in "▁/s>a[]ENT1he")]
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=2))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Replace("§", ""), pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(special)
    tokeniser = Tokeniser(tokenizer.to_str())
    assert [pieces[at][0] for at in tokeniser.encode("a</s>").ids] == ["▁", "a", "<unk>", "/", "s", ">"]
    reading = Reader(tokeniser, Settings(), 1024).read(Scene.of(parse_table("a,§\nsea,1\nash,2"), "[ENT1]"))
    assert all(first < end for first, end in reading.operands)

import io
import zipfile
from datetime import date, timedelta

import openpyxl
import pandas as pd
import pytest

from engine import SortieError, parse_table, read_table, run
from tests.engine.tables.files import grid, workbook_bytes

ROWS = [["Town", "Rain"], ["Évry", "12.5"], ["Ayr", "7"]]


def joined(separator, newline="\n"):
    return newline.join(separator.join(row) for row in ROWS) + newline


@pytest.mark.parametrize(
    "content",
    [
        *(joined(separator).encode() for separator in ",;\t#|"),
        joined(",", "\r\n").encode("utf-8-sig"),
        joined(",", "\r").encode(),
        joined("\t").encode("utf-16"),
        joined("\t").encode("utf-16-le"),
        joined(";").encode("cp1252"),
        ("sep=;\n" + joined(";")).encode(),
        joined(" , ").encode(),
        f"```csv\n{joined(',')}```\n",
        b",,,\n,Town,Rain,\n,\xc3\x89vry,12.5,\n,,,\n,Ayr,7,\n",
        "Town,Rain\nÉvry,12.5\nTown,Rain\nAyr,7\n\nSource: our gauge\n".encode(),
        workbook_bytes([], [["Read me"], ["Our gauges"]], [["Town", "Rain"], ["Évry", 12.5], ["Ayr", 7]]),
    ],
)
def test_one_table_saved_in_many_ways(content):
    assert grid(parse_table(content)) == ROWS


def test_a_line_above_the_header_is_the_title():
    assert parse_table("Rainfall, by town\n\n" + joined("\t")).title == "Rainfall, by town"
    table = parse_table("Rainfall,\n" + joined(","), title="Mine")
    assert (table.title, grid(table)) == ("Mine", ROWS)
    assert "Rainfall" in table.notes[0]


def test_commas_inside_cells_do_not_outvote_the_separator():
    assert grid(parse_table("name#place\nAda, A#Rome, Italy\nBo, B#Oslo, Norway\n"))[1] == ["Ada, A", "Rome, Italy"]
    assert grid(parse_table("Town;Rain, mm\nAyr;7,5\nHull;8,25\n"))[1] == ["Ayr", "7,5"]


def test_a_hash_in_a_header_is_no_separator():
    assert grid(parse_table("#,Song\n1,Blue\n2,Red #2\n")) == [["#", "Song"], ["1", "Blue"], ["2", "Red #2"]]


def test_a_single_column():
    assert run(parse_table("Sales\n1,200\n3,400\n"), "TOTAL(<Sales>)").value == 4600


def test_a_stray_quotation_mark_swallows_no_rows():
    assert parse_table('Item,Size\n"Pipe,12\nRod,7\nBar,9\n').row_count == 3


def test_headers_are_made_distinct():
    table = parse_table(",Pts,pts,Pts (2)\na,1,2,3\nb,4,5,6\n")
    assert [column.name for column in table.columns] == ["column 1", "Pts", "pts (3)", "Pts (2)"]


def test_a_workbooks_formats_are_part_of_its_cells():
    book = openpyxl.Workbook()
    formats = ["0%", '0.0"%"', "[$€-407]#,##0.00", "000", '0.0 "kg"', '0.0,,"M"']
    for column, (code, amount) in enumerate(zip(formats, [0.456, 45, -12.5, 7, 3, 2_500_000], strict=True), 2):
        book.active.cell(3, column, f"c{column}")
        book.active.cell(4, column, amount).number_format = code
    book.save(content := io.BytesIO())
    table = parse_table(content.getvalue())
    assert table.row(0) == ["45.6%", "45%", "-€12.50", "007", "3 kg", "2500000"]
    assert run(table, "MAX(<c2>)").value == 45.6
    assert table.source.header_rows == (3,)


def test_a_workbooks_merged_cells():
    book = openpyxl.Workbook()
    rows = [["Harvest"], ["Valley", "Apples", None, "Rent"], [None, 2020, 2021], ["East", 5, 6, 70], [None, 7, 8]]
    for row in [*rows, ["West", 9, 1, 20], ["Counted in the autumn of each year"]]:
        book.active.append(row)
    for cells in ("A1:E1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "D4:D5", "A7:D7"):
        book.active.merge_cells(cells)
    book.save(content := io.BytesIO())
    table = parse_table(content.getvalue())
    assert table.title == "Harvest"
    assert grid(table) == [
        ["Valley", "Apples 2020", "Apples 2021", "Rent"],
        ["East", "5", "6", "70"],
        ["East", "7", "8", ""],
        ["West", "9", "1", "20"],
    ]


def test_a_workbooks_numbers_keep_their_point_beside_text_with_commas():
    table = parse_table(workbook_bytes([["Town", "Rain", "Sun"], ["Ayr", 1.234, "3,5"], ["Rye", 2.125, "4,5"]]))
    assert (run(table, "MAX(<Rain>)").value, run(table, "MAX(<Sun>)").value) == (2.125, 4.5)


def test_figures_that_a_workbook_holds_as_text_follow_each_other():
    table = parse_table(workbook_bytes([["Town", "Rain", "Sun"], ["Ayr", "3.000", "3,5"], ["Rye", 120, "4,5"]]))
    assert run(table, "MAX(<Rain>)").value == 3000


def test_a_workbooks_dates_durations_and_floats():
    rows = [
        ["Day", "Lap", "Sum"],
        [date(2021, 3, 1), timedelta(seconds=61), 0.1 + 0.2],
        [date(2021, 3, 9), timedelta(seconds=75), 3],
    ]
    table = parse_table(workbook_bytes(rows))
    assert table.row(0) == ["2021-03-01", "0:01:01", "0.3"]
    assert [column.type for column in table.columns] == ["date", "duration", "number"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n,,\n", "is empty"),
        (b"a,b\n", "a header but no rows"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00", "not a text file"),
        (b"%PDF-1.7\nabc\n", "not a text file"),
        (b"PK\x03\x04broken", "not a workbook"),
        (b"Town,Rain\nAyr,7\nHull,1,200\nRye,3\n", "row 3 has 3 cells"),
    ],
)
def test_bad_files_name_their_cause(content, cause):
    with pytest.raises(SortieError, match=cause) as raised:
        parse_table(content)
    assert raised.value.kind == "table"


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(SortieError, match="Cannot read"):
            read_table(path)


def test_a_zip_file_that_is_no_workbook():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "hello")
    with pytest.raises(SortieError, match="not a workbook"):
        parse_table(content.getvalue())


@pytest.mark.parametrize(
    ("towns", "encoding"),
    [
        ("Besançon Orléans Köln", "cp1252"),
        ("Muñoz José Zürich", "cp1252"),
        ("£5 €6 20°C", "cp1252"),
        ("Malmö Århus Tromsø", "cp1252"),
        ("¥500 ¥30 ¥2", "cp1252"),
        ("12°C 17°C 9°C 21°C", "cp1252"),
        ("Łódź Kraków Gdańsk", "cp1250"),
        ("Győr Pécs Hódmezővásárhely", "cp1250"),
        ("Москва Казань Пермь", "cp1251"),
        ("Москва Казань Пермь", "koi8-r"),
        ("Αθήνα Πάτρα Βόλος", "cp1253"),
        ("東京 大阪 さいたま", "cp932"),
        ("北京 上海 广州", "gbk"),
        ("서울 부산 대구", "cp949"),
    ],
)
def test_an_older_encoding_is_guessed_and_the_guess_is_stated(towns, encoding):
    table = parse_table(("Town,Rain\n" + "".join(f"{town},7\n" for town in towns.split())).encode(encoding))
    assert table.columns[0].texts == towns.split()
    assert "not UTF-8" in table.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    table = parse_table(("Town,Rain\n" + "Kilmarnock,7\n" * 20_000 + "Zürich,9\n").encode(encoding))
    assert table.row(20_000) == ["Zürich", "9"]


def test_a_chosen_encoding_is_no_guess():
    content = "Town,Rain\nHämeenlinna,7\n".encode("cp500")
    assert grid(table := parse_table(content, encoding="cp500"))[1] == ["Hämeenlinna", "7"]
    assert (table.notes, table.choices) == ((), {"encoding": "cp500"})
    for wrong, cause in (("klingon", "no encoding"), ("hex", "no encoding"), ("ascii", "not text in ascii")):
        with pytest.raises(SortieError, match=cause):
            parse_table(content, encoding=wrong)


@pytest.mark.parametrize(
    "text",
    [
        'Item,Size\n"Pipe, 5"" wide",12\nRod,7\n',
        'Item,Size\n"Pipe, 5\\" wide",12\nRod,7\n',
        'Item\tSize\n"Pipe, 5"" wide"\t12\nRod\t\x1b[31m7\x1b[0m\n\x1a',
        'Item           Size\nPipe, 5" wide    12\nRod               7\n',
    ],
)
def test_dialects(text):
    assert grid(parse_table(text.encode())) == [["Item", "Size"], ['Pipe, 5" wide', "12"], ["Rod", "7"]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('Kit,"Parts (a; b)",N\nX,"nut; bolt",1\nY,"pin; cog",2\n', [["X", "nut; bolt", "1"], ["Y", "pin; cog", "2"]]),
        ('"Kit; set",N\n"a; b",1\n"c; d",2\n', [["a; b", "1"], ["c; d", "2"]]),
        ('Kit;"Parts, all"\nX;"a, b"\nY;"c, d"\n', [["X", "a, b"], ["Y", "c, d"]]),
        # Escapes, as databases write them.
        ('Job,Note\nA,"x \\"y\\"\\nz"\nB,"C:\\dir\\\\"\n', [["A", 'x "y"\nz'], ["B", "C:\\dir\\"]]),
        ("Job\tNote\nA\tJam\\nFixed\nB\t\\N\n", [["A", "Jam\nFixed"], ["B", "\\N"]]),
        ("Job,Path\nA,C:\\new\\temp\nB,HQ\\nancy\n", [["A", "C:\\new\\temp"], ["B", "HQ\\nancy"]]),
        # A stray quotation mark swallows no row, whether or not another closes it.
        ('Lot,N\n"Old saw,1\nAxe,2\nRule 12",3\n', [['"Old saw', "1"], ["Axe", "2"], ['Rule 12"', "3"]]),
        ('Lot,N\n"Old saw,1\nAxe,2\n"Rule, long",3\n', [['"Old saw', "1"], ["Axe", "2"], ["Rule, long", "3"]]),
        ('Lot\tBy\nSaw\tAl\nAxe\t"\nAwl\t"\n', [["Saw", "Al"], ["Axe", '"'], ["Awl", '"']]),
        ('Id,At,N\n1,"Flat 2,Mill Rd\nAyr,UK",5\n2,Rye,6\n', [["1", "Flat 2,Mill Rd\nAyr,UK", "5"], ["2", "Rye", "6"]]),
        ('Code,N\n="007",1\n="012",2\n', [["007", "1"], ["012", "2"]]),
    ],
)
def test_quoting_and_escapes(text, rows):
    assert grid(parse_table(text, header=1))[1:] == rows


def test_cells_that_are_padded_with_nul():
    assert parse_table(b"Item,Size\nPipe\0\0,12\nRod\0\0\0,7\n", encoding="utf-8").row(1) == ["Rod", "7"]


def test_single_quotation_marks_quote_only_where_they_are_the_rule():
    assert grid(parse_table("'Item','Size'\n'Pipe, wide',12\n'Rod',7\n"))[1] == ["Pipe, wide", "12"]
    assert grid(parse_table("Song,Year\n'Round Midnight,1944\nRockin',1958\n"))[1] == ["'Round Midnight", "1944"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Rainfall\n\nTown        Rain   Sun\n"
            "New Ross   1,200     4\nAyr                 15\nRye        2,450     6\n",
            [["Town", "Rain", "Sun"], ["New Ross", "1,200", "4"], ["Ayr", "", "15"], ["Rye", "2,450", "6"]],
        ),
        ("Town  Rain\nNew Ross  12\nAyr  7\n", [["Town", "Rain"], ["New Ross", "12"], ["Ayr", "7"]]),
        ("Town Rain Sun\nAyr 7 1\nRye 9 2\n", [["Town", "Rain", "Sun"], ["Ayr", "7", "1"], ["Rye", "9", "2"]]),
        ("Town \tRain\xa0\r\nAyr\xa0 \t7 \r\n", [["Town", "Rain"], ["Ayr", "7"]]),
        ("Town,     Rain\nNew Ross,   12\nAyr,         7\n", [["Town", "Rain"], ["New Ross", "12"], ["Ayr", "7"]]),
        ("Full name\nAda Byron\nBo Li\nCy Dee\n", [["Full name"], ["Ada Byron"], ["Bo Li"], ["Cy Dee"]]),
        ("Day of sale\n3 May 2020\n4 May 2020\n", [["Day of sale"], ["3 May 2020"], ["4 May 2020"]]),
        (
            "Disk    Use% Mounted on\nsda1     46% /\nsda2      2% /boot/efi\n",
            [["Disk", "Use%", "Mounted on"], ["sda1", "46%", "/"], ["sda2", "2%", "/boot/efi"]],
        ),
        (
            "  PID TTY        TIME CMD\n  812 pts/0  00:00:04 bash\n10233 pts/0  00:01:10 top\n",
            [
                ["PID", "TTY", "TIME", "CMD"],
                ["812", "pts/0", "00:00:04", "bash"],
                ["10233", "pts/0", "00:01:10", "top"],
            ],
        ),
        ("Job  To do\nMow   3 May\nDig  12 June\n", [["Job", "To do"], ["Mow", "3 May"], ["Dig", "12 June"]]),
        ("Tin  My wt\nTea   5 kg\nOat  12 lb\n", [["Tin", "My wt"], ["Tea", "5 kg"], ["Oat", "12 lb"]]),
    ],
)
def test_pasted_text(text, expected):
    assert grid(parse_table(text)) == expected


@pytest.mark.parametrize("above", ["", "March bills\n\n", "Bills:\n", "Item{}Cost\n"])
@pytest.mark.parametrize("bullet", ["", "- ", "• ", "1. "])
@pytest.mark.parametrize("mark", [" - ", " – ", ": ", " = "])
def test_a_typed_list_of_names_and_amounts(above, bullet, mark):
    items = [["Rent", "$1,200"], ["Food - market", "$340"], ["Refund", "-$75"], ["Gym", "$19"]]
    table = parse_table(above.format(mark) + "".join(f"{bullet}{mark.join(item)}\n" for item in items))
    assert grid(table)[1:] == items
    assert run(table, f"TOTAL(<{table.columns[1].name}>)").value == 1484


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Season\n2019 - 2020\n2020 - 2021\n2021 - 2022", ["2019 - 2020"]),
        ("Place\nBlock - 1\nBlock - 2\nBlock - 3", ["Block - 1"]),
        ("Place,Beds\nOak - 1,200\nElm - 2,150\nAsh - 3,100", ["Oak - 1", "200"]),
        ("Beds  Place\n200   Oak - 1\n150   Elm - 2\n100   Ash - 3", ["200", "Oak - 1"]),
    ],
)
def test_a_dash_within_cells_makes_no_list(text, first):
    assert grid(parse_table(text))[1] == first


@pytest.mark.parametrize("name", ["answers.csv", "The pasted text"])
@pytest.mark.parametrize(
    "cell",
    ["| a | b |\n|---|---|\n| 1 | 2 |", "<table><tr><td>1</td></tr></table>", "\\begin{tabular}{l}a\\end{tabular}"],
)
def test_a_table_inside_a_cell_is_that_cells_text(name, cell):
    assert grid(parse_table(f'Model,Answer\nsmall,"{cell}"\n', name=name)) == [["Model", "Answer"], ["small", cell]]


@pytest.mark.parametrize("first", ["[BOLD] Town", "[1]", "{Town}", "<b>Town</b>", "<img src=x>", "[[Town]]"])
def test_a_header_that_opens_like_another_format(first):
    assert parse_table(f"{first},Rain\nAyr,7\nRye,9\n").columns[1].texts == ["7", "9"]


TIBBLE = """\
# A tibble: 1,200 × 4
# Groups:   town [2]
  town     `wet days` kind     rain
  <chr>         <int> <fct>   <dbl>
1 New Ross         12 a b     1204.
2 Old Leak          7 c d       NA
# ℹ 1,198 more rows
"""
TIBBLE_ROWS = "town|wet days|kind|rain / New Ross|12|a b|1204. / Old Leak|7|c d|NA"
MODEL = """\
Call:
lm(formula = yield ~ rain, data = farms)

Coefficients:
            Estimate Std. Error t value Pr(>|t|)
(Intercept)  12.5000     0.2500  50.000   <2e-16 ***
poly(x, 2)1  -0.7500     0.5000  -1.500    0.144
"""
MODEL_ROWS = (
    "column 1|Estimate|Std. Error|t value|Pr(>|t|)|Signif. / (Intercept)|12.5000|0.2500|50.000|<2e-16|***"
    " / poly(x, 2)1|-0.7500|0.5000|-1.500|0.144|"
)
CROSSTAB = """\
           |         wet
      town |        no        yes |     Total
-----------+----------------------+----------
  New Ross |         2      1,000 |     1,002
       Ayr |         8          5 |        13
"""
SUMMARY = """\
    Variable |        Obs        Mean    Std. dev.
-------------+------------------------------------
        rain |         74    .2972973         2.5
         sun |         69   -3.405797          .9
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TIBBLE, TIBBLE_ROWS),
        ("".join(f"#> {line}\r\n" for line in TIBBLE.splitlines()), TIBBLE_ROWS),
        (
            "       town  rain\n     <char> <num>\n1: New Ross    12\n2:  Ayr Bay     7\n",
            "town|rain / New Ross|12 / Ayr Bay|7",
        ),
        ("  town   rain\n1  Ayr     12\n2  Rye      7\n", "column 1|town|rain / 1|Ayr|12 / 2|Rye|7"),
        ("  town   rain\n1 Bath     12\n2 Hull      7\n", "column 1|town|rain / 1|Bath|12 / 2|Hull|7"),
        (MODEL, MODEL_ROWS),
        (MODEL + "---\nSignif. codes:  0 ‘***’ 0.001 ‘**’ 0.01\n\nMultiple R-squared:  0.75\n", MODEL_ROWS),
        (
            "          Df Sum Sq F value Pr(>F)\nsoil       2  3.766   4.846  0.159\nResiduals 27 10.492\n",
            "column 1|Df|Sum Sq|F value|Pr(>F) / soil|2|3.766|4.846|0.159 / Residuals|27|10.492||",
        ),
        (CROSSTAB, "town|no|yes|Total / New Ross|2|1,000|1,002 / Ayr|8|5|13"),
        (SUMMARY, "Variable|Obs|Mean|Std. dev. / rain|74|.2972973|2.5 / sun|69|-3.405797|.9"),
        (" id | a  b\n----+-----\n  1 | x  y\n  2 | z  w\n", "id|a b / 1|x  y / 2|z  w"),
        (
            "Town   Rain   Sun\nAyr      12     4\nRye       7     6\n\nSource:  the weather office\n",
            "Town|Rain|Sun / Ayr|12|4 / Rye|7|6",
        ),
    ],
)
def test_what_r_and_stata_print(text, expected):
    assert " / ".join(map("|".join, grid(parse_table(text)))) == expected


def test_a_tibbles_size_is_no_title():
    assert parse_table(TIBBLE).title == ""


SALES = pd.DataFrame(
    {"area": ["Far North"] * 2 + ["Mid South"] * 2, "half year": ["H1", "H2"] * 2, "net sales": [12, -3, 40, 7]}
)
BY_BOTH = "area|half year|net sales / Far North|H1|12 / Far North|H2|-3 / Mid South|H1|40 / Mid South|H2|7"


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (SALES.groupby(["area", "half year"]).sum(), BY_BOTH),
        (SALES.groupby(["area", "half year"])["net sales"].sum(), BY_BOTH),
        (SALES.groupby("area")[["net sales"]].sum(), "area|net sales / Far North|9 / Mid South|47"),
        (SALES.groupby("area")["net sales"].sum(), "area|net sales / Far North|9 / Mid South|47"),
        (
            SALES.groupby("area").agg({"net sales": ["min", "max"]}),
            "area|net sales min|net sales max / Far North|-3|12 / Mid South|7|40",
        ),
        (
            SALES.pivot(index="area", columns="half year", values="net sales"),
            "area|H1|H2 / Far North|12|-3 / Mid South|40|7",
        ),
    ],
)
def test_what_pandas_prints_under_a_named_index(frame, expected):
    assert " / ".join(map("|".join, grid(parse_table(str(frame))))) == expected


def test_a_first_row_with_no_figures_names_no_index():
    assert parse_table("Town   Rain   Sun\nAyr\nRye       7     6\nLeek     12     4\n").row(0) == ["Ayr", "", ""]


def test_letters_after_figures_are_flags_only_under_eurostats_header():
    rows = "\t2021 \nBE\t6.3 b\nCZ\t: c\nDE\t3.5 \nES\t12 s\n"
    assert run(parse_table("unit,geo\\TIME_PERIOD" + rows), "<2021>").value == [6.3, 3.5, 12]
    assert parse_table("Country" + rows).columns[1].type == "text"

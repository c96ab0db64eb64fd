import pytest

from engine import SortieError, parse_table
from engine.profile.naming.headers import headers, speak, with_article
from engine.profile.naming.rows import row_noun
from engine.text.entities import mask, recognise
from engine.text.linking import link
from engine.text.template import Template


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("[ENT] beat  [ent].", "[ENT1] beat [ENT2]."),
        ("[ENT7] beat [ENT2], and [ENT7] won [ENT].", "[ENT1] beat [ENT2], and [ENT1] won [ENT3]."),
    ],
)
def test_slots_are_numbered_from_the_left(typed, text):
    assert Template.parse(typed).text == text


@pytest.mark.parametrize(
    ("typed", "kind"),
    [
        ("No slot.", "template"),
        ("[ENT] has [ENT", "template"),
        ("[ENT] " * 13, "limit"),
        ("[ENT]" + "a" * 600, "limit"),
    ],
)
def test_bad_templates(typed, kind):
    with pytest.raises(SortieError) as raised:
        Template.parse(typed)
    assert raised.value.kind == kind


@pytest.mark.parametrize(
    ("name", "spoken", "plural", "form"),
    [
        ("Home Team", "home team", "home teams", "noun"),
        ("body_mass", "body mass", "body masses", "noun"),
        ("Place of birth", "place of birth", "places of birth", "noun"),
        ("Country", "country", "countries", "noun"),
        ("Games played", "games played", "games played", "plural"),
        ("educ", "educ", "educ", "other"),
        ("Domestic", "domestic", "domestic", "other"),
        ("GF", "GF", "GF", "other"),
        ("#", "#", "#", "unspeakable"),
    ],
)
def test_headers_in_a_sentence(name, spoken, plural, form):
    assert speak(name)[:3] == (spoken, plural, form)


@pytest.mark.parametrize(
    ("name", "spoken", "unit"),
    [
        ("body_mass_g", "body mass", ("", " g")),
        ("Area (km²)", "area", ("", " km²")),
        ("Depth in metres", "depth", ("", " m")),
        ("Viewers (m)", "viewers", ("", " million")),
        ("Revenue ($m)", "revenue", ("$", " million")),
        ("priceUsd", "price", ("$", "")),
        ("temp_min", "minimum temperature", ("", "")),
        ("duration_min", "duration", ("", " minutes")),
        ("Population (2010)", "2010 population", ("", "")),
        ("No. of beds", "beds", ("", "")),
        ("Vitamin C", "vitamin C", ("", "")),
    ],
)
def test_units_and_abbreviations_in_headers(name, spoken, unit):
    assert (speak(name).spoken, speak(name).unit) == (spoken, unit)


@pytest.mark.parametrize("phrase", ["an area", "a unit", "an x", "an HDI", "an SO2", "a SUBS", "a STACKLOSS"])
def test_articles(phrase):
    article, word = phrase.split()
    assert with_article(word) == article


def test_finishes_are_not_called_by_the_name_of_their_contest():
    table = parse_table("Season,Home League,League\n2001,Champion,North\n2002,9th place,South\n2003,Finalist,South")
    assert [header.form for header in headers(table)] == ["noun", "other", "noun"]


def test_neighbours_tell_what_a_letter_stands_for():
    def spoken(header):
        return [found.spoken for found in headers(parse_table(f"{header}\nAsh,3,1\nElm,2,5"))]

    assert spoken("Team,W,L") == ["team", "wins", "losses"]
    assert spoken("Tank,H,L") == ["tank", "H", "L"]


@pytest.mark.parametrize(
    ("text", "plural"),
    [
        ("Ferry,Knots\nAsh,12\nElm,15", "ferries"),
        ("invoice_no,Amount\nA-1,12\nA-2,15", "invoices"),
        ("Upland,Area\nAsh,5\nElm,7\nFir,9\nTotal upland,21", "entries"),
        ("Opponent,Aggregate\nEly,3–4\nRye,2–1", "ties"),
        ("Name,Knots\nAsh,12\nElm,15", "entries"),
        ("Week,Opponent,Result\n1,Ely,won\n2,Rye,lost\n3,Ely,won", "games"),
        ("Week,Opponent,Result\n1,Ely,won\n2,Bye,\n3,Ely,won", "entries"),
    ],
)
def test_what_rows_are_called(text, plural):
    assert row_noun(parse_table(text)).plural == plural


MEDALS = parse_table("Nation,Gold,Day\nUnited States,2,May 2\nStates,5,May 9\nPeru,11,May 12\n", "1988 Winter Games")


@pytest.mark.parametrize(
    ("sentence", "template"),
    [
        ("the united state won 2 gold in the 1988 game", "the [ENT1] won [ENT2] gold in the 1988 game"),
        ("Peru won eleven of twenty five medals on 12 May.", "[ENT1] won [ENT2] of [ENT3] medals on [ENT4]."),
        ("States had the 2nd highest gold, 1,200.5 times over.", "[ENT1] had the 2nd highest gold, [ENT2] times over."),
        ("Peru is one of the [ENT1] winners.", "[ENT1] is one of the (ENT1) winners."),
    ],
)
def test_entities_are_cells_and_amounts_outside_the_title(sentence, template):
    assert mask(*recognise(sentence, MEDALS)).text == template


@pytest.mark.parametrize(
    ("sentence", "template"),
    [
        ("Table 2 shows that Peru won 11.", "Table 2 shows that [ENT1] won [ENT2]."),
        ("Tables 2, 3 and 5 and Fig. 4 give Peru 11.", "Tables 2, 3 and 5 and Fig. 4 give [ENT1] [ENT2]."),
        (
            "As in Section 5.2, 3 nations won (Ito et al., 2019).",
            "As in Section 5.2, [ENT1] nations won (Ito et al., 2019).",
        ),
        ("peru won in 1971 two times", "[ENT1] won in [ENT2] [ENT3] times"),
    ],
)
def test_a_reference_is_no_entity_and_a_year_is_no_part_of_a_count(sentence, template):
    assert mask(*recognise(sentence, MEDALS)).text == template


def test_table_3_is_an_entity_where_there_is_a_column_of_tables():
    seating = parse_table("Table,Guests\n1,6\n2,4\n3,8\n")
    assert mask(*recognise("Table 3 has 8 guests.", seating)).text == "Table [ENT1] has [ENT2] guests."


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no_such_pipeline", "python -m spacy download no_such_pipeline"),
        ("rich", "cannot be loaded as a spaCy pipeline"),
        ("blank:en", "finds no amounts"),
    ],
)
def test_a_spacy_pipeline_that_will_not_do_is_named(name, cause):
    with pytest.raises(SortieError, match=cause):
        recognise("Peru won.", MEDALS, name)


@pytest.mark.parametrize(
    ("sentence", "entities"),
    [
        ("peru was the only one with 11 gold", ["peru", "11"]),
        ("three nations won gold", ["three"]),
        ("peru won 61.1 percent of the gold", ["peru", "61.1"]),
        ("peru had more than 9 million viewers and 100000 dollars", ["peru", "9 million", "100000"]),
    ],
)
def test_a_trained_pipeline_decides_on_words_and_loses_no_figure(sentence, entities, trained_pipeline):
    table = parse_table("Nation,Gold,Viewers\nChile,2,840000\nPeru,11,9400000\n")
    links, found = recognise(sentence, table, trained_pipeline)
    assert list(map(links.words, found)) == entities


def test_the_last_cells_of_a_long_table_are_linked_with_their_first_row_in_each_column():
    lines = [f"Shop {row}x,Depot {row}y" for row in range(6000)]
    lines += ["Far Ends,Depot 5999y", "Shop 5999x,Far End", "far end,Shop 7x"]
    table = parse_table("\n".join(["Shop,Supplier", *lines]))
    mentions = link("Far End buys from Shop 7x and from Depot 6000y", table).mentions
    cells = [(mention.columns, mention.rows) for mention in mentions if mention.kind == "cell"]
    assert cells == [((0, 1), (6000, 6001)), ((0, 1), (7, 6002))]

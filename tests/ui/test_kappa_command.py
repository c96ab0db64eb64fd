import json
import subprocess
import sys

import pytest


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, encoding="utf-8")


@pytest.fixture
def kappa(sortie, tmp_path):
    def run(rows, *options):
        (tmp_path / "r.csv").write_text("item,system,rater,criterion,score\n" + rows)
        return sortie("kappa", tmp_path / "r.csv", *options)

    return run


def test_json_gives_null_and_a_reason(kappa):
    found = json.loads(kappa("1,a,ann,style,2\n1,a,bo,style,2\n", "--json")[1])["criteria"]["style"]
    assert (found["fleiss_kappa"], found["alpha_ordinal"], found["raw_agreement"]) == (None, None, 1)
    assert "Every rating is the same" in found["reason"]


def test_the_table_shows_names_as_they_are(kappa):
    shown = kappa("1,[red]a,ann,style,2\n1,[red]a,bo,style,2\n1,b,ann,style,0\n1,b,bo,style,0\n")[1]
    assert shown.startswith("style: 2 items, 2 raters and 4 ratings, on the scale 0, 2.")
    assert "[red]a" in shown and "almost perfect" in shown and "too few tables to tell" in shown


def test_a_score_off_the_scale_exits_2(kappa):
    code, shown, notes = kappa("1,a,ann,style,2\n1,a,bo,style,3\n", "--scale", "0,1,2")
    assert (code, shown) == (2, "") and "line 3" in notes


def test_kappa_does_without_torch(tmp_path):
    (tmp_path / "r.csv").write_text("item,system,rater,criterion,score\n1,a,ann,style,2\n1,a,bo,style,0\n")
    script = "import sys\nfrom ui.cli.main import main\ntry: main()\nfinally: print('torch' in sys.modules)"
    done = python(script, "kappa", tmp_path / "r.csv")
    assert done.returncode == 0 and "style" in done.stdout and done.stdout.endswith("False\n")


def test_other_commands_do_not_load_the_statistics():
    loaded = python("import sys, ui.cli.main; print(*sys.modules)").stdout.split()
    assert "ui.cli.studies" in loaded and not {"scipy", "pydantic"} & set(loaded)

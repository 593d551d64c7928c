import json

import pytest


@pytest.mark.parametrize(
    ("language", "written", "said"),
    [
        ("fr", "1,50 €", "un euro cinquante"),
        ("fr", "1,5 €", "un euro cinquante"),
        ("fr", "1,05 €", "un euro cinq"),
        ("fr", "12,50 euros", "douze euros cinquante"),
        ("fr", "12€50", "douze euros et cinquante centimes"),
        ("fr", "1 200,99 euros", "mille deux cents euros quatre-vingt-dix-neuf centimes"),
        ("fr", "12,00 euros", "douze euros"),
        ("fr", "0,50 €", "cinquante centimes"),
        ("fr", "0,01 euro", "un centime"),
        ("fr", "2 € 50", "deux euros cinquante"),
        ("fr", "1,5 M€", "un virgule cinq million d'euros"),
        ("fr", "1,459 €", "un virgule quatre cent cinquante-neuf euro"),
        ("en", "12.50 dollars", "twelve dollars fifty"),
        ("en", "$1.5", "one dollar and fifty cents"),
        ("en", "€12.50", "twelve euros fifty"),
        ("en", "£2.20", "two pounds twenty"),
        ("en", "0.50 euros", "fifty cents"),
        ("en", "$1.5 million", "one point five million dollars"),
    ],
)
def test_a_price_scores_as_it_is_said(cli, tmp_path, language, written, said):
    for name, text in {"ref": said, "hyp": written}.items():
        line = {"language": language, "tagged": f"à <amount> {text} </amount> là"}
        (tmp_path / name).write_text(json.dumps(line, ensure_ascii=False), "utf-8")
    scores = json.loads(cli("score", tmp_path / "ref", tmp_path / "hyp", "--json").stdout)
    assert (scores["wer"], scores["ser"]) == (0, 0)

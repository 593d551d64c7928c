import datetime
import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

import speechner
from speechner.annotation.inline import from_inline
from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import Entity, Transcript
from speechner.corpora.manifest import Utterance, from_record
from speechner.errors import UsageError
from speechner.systems.rules import PersonalDetails, Values, rules_after
from speechner.values.entities import with_values

THURSDAY = datetime.date(2024, 3, 14)


def value_of(label, text, language, date=None):
    """The value and unit of the words in brackets, or of all the words, as one entity."""
    before, _, rest = text.rpartition("[")
    first = len(tokenise(before))
    entity = Entity(label, first, first + len(tokenise(rest.partition("]")[0])))
    words = tuple(tokenise(text.replace("[", "").replace("]", "")))
    (found,) = with_values(Transcript(words, (entity,), language, date=date)).entities
    return " ".join(filter(None, (found.value, found.unit))) or None


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("fr", "premier août deux mille trois", "2003-08-01"),
        ("fr", "en février 1998", "1998-02"),
        ("fr", "quatorze juillet", "--07-14"),
        ("fr", "03/04/2020", "2020-04-03"),
        ("fr", "du 3 au 8 mai 2023", "2023-05-03/2023-05-08"),
        ("fr", "30 février 2021", None),
        ("fr", "mardi 8 avril 2024", None),
        ("fr", "dans les années 1980", None),
        ("fr", "en 1052 avant J.-C.", None),
        ("fr", "demain", None),
        ("fr", "née le [6 juin 90]", "1990-06-06"),
        ("fr", "le [14 juillet 89]", None),
        ("en", "Sept. 3, 2021", "2021-09-03"),
        ("en", "March third nineteen oh five", "1905-03-03"),
        ("en", "in May twenty twenty one", "2021-05"),
        ("en", "the fifth of [May 2019]", "2019-05-05"),
        ("en", "a [May 2019] report", "2019-05"),
        ("en", "12/21", None),
        ("en", "03/04/2020", None),
        ("en-US", "03/04/2020", "2020-03-04"),
        ("en-GB", "03/04/2020", "2020-04-03"),
        ("de", "2021-11-30", "2021-11-30"),
    ],
)
def test_a_date_has_the_precision_said(language, text, value):
    assert value_of("time.date.abs", text, language) == value


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("fr", "après-demain", "2024-03-16"),
        ("fr", "mardi dernier", "2024-03-12"),
        ("fr", "jeudi prochain", "2024-03-21"),
        ("fr", "la semaine prochaine", "2024-W12"),
        ("fr", "il y a trois mois", "2023-12"),
        ("fr", "en novembre dernier", "2023-11"),
        ("fr", "lundi 8 avril", "2024-04-08"),
        ("fr", "la dernière année", None),
        ("fr", "cette année là", None),
        ("fr", "dans quinze jours", None),
        ("fr", "mardi", None),
        ("en", "the day after [tomorrow]", "2024-03-16"),
        ("en", "a year ago", "2023"),
        ("en", "next Saturday", None),
        ("en", "the [next week]", None),
    ],
)
def test_a_relative_date_is_counted_from_the_day_given(language, text, value):
    assert value_of("time.date.rel", text, language, THURSDAY) == value


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("fr", "à 14h30", "14:30"),
        ("fr", "à minuit moins le quart", "23:45"),
        ("fr", "ce soir [à huit heures]", "20:00"),
        ("fr", "[à huit heures] un lundi", "08:00"),
        ("fr", "de 9h à 12h", "09:00/12:00"),
        ("fr", "à trois heures", None),
        ("fr", "à 25h70", None),
        ("fr", "10h, 12h", None),
        ("en", "[at 3:30] p.m.", "15:30"),
        ("en", "at twelve oh five am", "00:05"),
        ("en", "a quarter to six in the evening", "17:45"),
        ("en", "from 2 to 4 pm", "14:00/16:00"),
        ("en", "I am [at eight]", None),
    ],
)
def test_an_hour_is_on_the_24_hour_clock(language, text, value):
    assert value_of("time.hour.abs", text, language) == value


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("fr", "un euro cinq", "1.05 EUR"),
        ("fr", "[douze euros] cinquante", "12.5 EUR"),
        ("fr", "[dix euros] deux fois", "10 EUR"),
        ("fr", "1 250,50 €", "1250.5 EUR"),
        ("fr", "un million et demi d'euros", "1500000 EUR"),
        ("fr", "deux millions trois cent mille habitants", "2300000"),
        ("fr", "quatre-vingt-dix-sept virgule cinq pour cent", "97.5 %"),
        ("fr", "moins cinq degrés", "-5 °"),
        ("fr", "moins de cinq degrés", "5 °"),
        ("fr", "1h20", "80 min"),
        ("fr", "3 virgule 5 pour cent", "3.5 %"),
        ("fr", "3 kilos 200", "3.2 kg"),
        ("fr", "un kilo cinq", None),
        ("fr", "trois quarts d'heure", "0.75 h"),
        ("fr", "trois enfants par jour", "3"),
        ("fr", "un million deux", None),
        ("fr", "des millions d'euros", None),
        ("fr", "deux douzaines d'œufs", None),
        ("fr", "dix à quinze minutes", None),
        ("en", "$[1,250.50]", "1250.5 USD"),
        ("en", "£5m", "5000000 GBP"),
        ("en", "two and a half hours", "2.5 h"),
        ("en", "it weighs [five pounds]", "5 lb"),
        ("en-CA", "a hundred and five dollars", "105 CAD"),
        ("en", "a few weeks", None),
    ],
)
def test_an_amount_has_a_decimal_and_a_unit(language, text, value):
    assert value_of("amount", text, language) == value


@pytest.mark.parametrize(
    ("label", "text", "value"),
    [
        ("loc.add.elec", "zéro six, euh, 39, 98, douze, 34", "0639981234"),
        ("loc.add.elec", "zéro six trente-neuf quatre-vingt-dix-huit", None),
        ("loc.add.elec", "p tiret garnier 56 arobase orange point fr", "p-garnier56@orange.fr"),
        ("loc.add.elec", "marie dupont arobase la poste point net", "mariedupont@laposte.net"),
        ("loc.add.elec", "marie et paul arobase orange point fr", None),
        ("loc.add.elec", "[marie et paul arobase orange point fr], tout attaché", "marieetpaul@orange.fr"),
        ("loc.add.elec", "vidal, V, I, D, A, L, arobase free point fr", "vidal@free.fr"),
        ("loc.add.elec", "paul.roy-arobase-gmail.com", "paul.roy@gmail.com"),
        ("loc.add.elec", "claire.roy.orange.fr", None),
        ("loc.add.elec", "06, 39, attendez, 39, 98, 12, 34", "0639981234"),
        ("loc.add.elec", "06, 39, euh, 39, 12, 34", "0639391234"),
        ("loc.add.elec", "06 38, non pardon, 06 39 98 12 34", "0639981234"),
        ("loc.add.elec", "06 39 97, non, 98, 12", None),
        ("id.social", "1 84 12 76 451 089, clé 46", "184127645108946"),
        ("id.reference", "45 78, euh, 78 12", None),
        ("pers.ind", "M, A, un seul T, H, I, S, deux fois", "Mathiss"),
        ("pers.ind", "P-E-2-R-I-N", "Perrin"),
        ("pers.ind", "dé, i, o, pé", "Diop"),
        ("pers.ind", "B, A, non pardon, B, O, U, C", "Bouc"),
        ("pers.ind", "L E plus loin G O deux F", "Le Goff"),
        ("pers.ind", "R, E accent aigu, M comme Marcel, Y", "Rémy"),
        ("pers.ind", "J.F.K.", None),
        ("pers.ind", "Marie Dupont", None),
        ("id.iban", "FR76 3000 6000 0112 3456 7890 189", "FR7630006000011234567890189"),
        ("id.iban", "FR76 3000 6000 0112 3456 7890 188", None),
        ("id.reference", "[45 78 12], non pardon, 13", None),
    ],
)
def test_what_is_dictated_has_a_value_only_when_it_is_whole(label, text, value):
    assert value_of(label, text, "fr") == value


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.integers(1, 999_999), st.sampled_from(["fr", "en"]))
def test_a_number_said_in_words_comes_back(number, language):
    said = num2words(number, lang=language).replace(",", "")
    assert value_of("amount", f"{said} euros", language) == f"{number} EUR"


ODD = (
    "0 1 12 31 99 2024 1,5 1.2.3 9999999999999999999 ² mai may million demi half et and à to h € - / , a last"
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(ODD.split()), min_size=1, max_size=6),
    st.sampled_from(["amount", "time.date.rel", "time.hour.abs", "loc.add.elec", "id.iban", "pers.ind"]),
    st.sampled_from(["fr", "en", "de", None]),
)
def test_values_never_change_a_tree(tokens, label, language):
    words = tuple(tokenise(" ".join(tokens)))
    transcript = Transcript(words, (Entity(label, 0, len(words)),), language, date=THURSDAY)
    (entity,) = with_values(transcript).entities
    assert replace(entity, value=None, unit=None) == transcript.entities[0]


def test_a_corrected_entity_loses_its_value_and_the_others_keep_theirs():
    tagged = "<amount> douze euros </amount> puis <amount> six euros </amount>"
    record = Utterance("a", with_values(from_inline(tagged))).to_dict()
    for name in ("text", "tagged"):
        record[name] = record[name].replace("douze", "treize").replace("puis", "et puis")
    corrected = from_record(record, Path(), "a", need_text=True)
    assert [(entity.value, entity.unit) for entity in corrected.entities] == [(None, None), ("6", "EUR")]


@pytest.mark.parametrize(("fields", "steps"), [({}, [Values]), ({"rules": True}, [PersonalDetails, Values])])
def test_a_users_model_keeps_its_trees_unless_it_asks_for_the_rules(fields, steps, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format_version": 1, "kind": "transformer"} | fields))
    assert [type(step) for step in rules_after(tmp_path)] == steps


def test_tag_takes_the_date_of_a_line_or_else_of_the_option(cli, tmp_path):
    text = "Je vous rappelle demain au 06, 39, 98, 12, 34."
    lines = [{"text": text}, {"text": text, "date": "2020-12-31T09:00"}, {"text": text, "date": "en mars"}]
    manifest = tmp_path / "calls.jsonl"
    manifest.write_text("".join(json.dumps(line) + "\n" for line in lines))
    run = cli("tag", manifest, "--date", "2024-03-14", "--format", "json")
    results = [json.loads(line) for line in run.stdout.splitlines()]
    assert [result["date"] for result in results] == ["2024-03-14", "2020-12-31T09:00", "en mars"]
    assert [[entity.get("value") for entity in result["entities"]] for result in results] == [
        [day, "0639981234"] for day in ("2024-03-15", "2021-01-01", None)
    ]


def test_a_date_that_is_no_day_is_refused():
    with pytest.raises(UsageError, match="YYYY-MM-DD"):
        speechner.load().tag("demain", date="2024-02-30")

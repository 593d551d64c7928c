"""Searching: what is found, in which order, and how it is filtered and grouped."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from results import result

from speechner.archive.hits import Filters
from speechner.archive.store import Archive
from speechner.archive.terms import PASSAGE_WORDS
from speechner.errors import UsageError


def person(name):
    return f"<pers.ind> {name} </pers.ind>"


def town(name):
    return f"<loc.adm.town> {name} </loc.adm.town>"


def found(archive, query, **filters):
    return [(hit.text, hit.match) for hit in archive.search(query, Filters(**filters), limit=None)]


@pytest.fixture
def archive_of(tmp_path):
    def make(*texts, language="fr"):
        archive = Archive(tmp_path / "a.db", create=True)
        for rank, text in enumerate(texts):
            line = result(text, f"r{rank}", tmp_path / f"r{rank}.wav") if isinstance(text, str) else text
            archive.add(line.in_language(language))
        return archive

    return make


@pytest.mark.parametrize(
    ("said", "query"),
    [
        (town("Saint-Étienne"), "st etienne"),
        (town("St Etienne"), "SAINT-ÉTIENNE"),
        (town("Ste-Foy"), "Sainte Foy"),
        (person("Lecœur"), "lecoeur"),
        (person("Laetitia"), "Lætitia"),
        (person("Jean-Pierre"), " jean  pierre "),
        (person("d' Ormesson"), "d’Ormesson"),
        (person("M. Dupont"), "monsieur Dupont"),
        (person("madame Dupont"), "Mme Dupont"),
        (town("Orléans"), "Orle\u0301ans"),
        ("<org.ent> S.N.C.F. </org.ent>", "sncf"),
        ("week-end", "weekend"),
        ("weekend", "week-end"),
        ("Straße", "STRASSE"),
        ("Москва", "москва"),
        ("3,5 %", "3,5 %"),
        ("<time.date.abs> le vingt et un mai deux mille douze </time.date.abs>", "21 mai 2012"),
    ],
)
def test_spelling_conventions_do_not_matter(archive_of, said, query):
    assert [match for _, match in found(archive_of(f"on parle de {said} ce soir"), query)] == ["exact"]


def test_only_whole_words_in_order_are_found(archive_of):
    archive = archive_of("il m' a dit de laver la verrière")
    assert [found(archive, query) for query in ("ver", "la ver", "dit a", "monsieur")] == [[]] * 4


def test_a_hit_has_its_place_time_and_context(archive_of):
    archive = archive_of(f"La maire d' {town('Orléans')} , a parlé .")
    (hit,) = archive.search("orleans")
    assert (hit.id, hit.label, hit.span, hit.start, hit.end) == ("r0", "loc.adm.town", (3, 4), 2.0, 2.4)
    assert (hit.before, hit.text, hit.after) == ("La maire d'", "Orléans", ", a parlé.")
    (hit,) = archive.search("a parlé")
    assert (hit.label, hit.span) == (None, (5, 7))


def test_a_phrase_is_found_once_wherever_passages_are_cut(archive_of):
    archive = archive_of(*("mot " * (PASSAGE_WORDS - shift) + "grande pomme rouge fin" for shift in range(5)))
    hits = archive.search("grande pomme rouge")
    assert [hit.span[0] for hit in hits] == [PASSAGE_WORDS - shift for shift in range(5)]
    assert {hit.context for hit in hits} == {"mot " * 12 + "grande pomme rouge fin"}


def test_names_that_sound_alike_follow_the_exact_ones(archive_of):
    archive = archive_of(
        f"voici {person('Simon Thivol')} et {person('Simon Durand')} , puis {person('Simon')}",
        f"avec {person('Simon Tivolle')} et {person('Paul Tivolle')}",
        f"selon {person('monsieur Thivol')}",
    )
    assert found(archive, "Simon Tivolle") == [
        ("Simon Tivolle", "exact"),
        ("Simon Thivol", "near"),
        ("monsieur Thivol", "near"),
    ]
    assert [hit.text for hit in archive.search("Simon Tivolle", near=False)] == ["Simon Tivolle"]


def test_a_common_word_is_not_found_by_sound(archive_of):
    archive = archive_of(
        f"on lit {person('Niche')} le soir",
        "Niche ou panier , le chien dort dans <loc.fac> la niche de Médor </loc.fac> ou dans sa niche",
        "un poème de Niche que personne n' a étiqueté",
    )
    assert [(hit.id, hit.label, hit.near) for hit in archive.search("Nietzsche")] == [
        ("r0", "pers.ind", True),
        ("r2", None, True),
    ]


@pytest.mark.parametrize(
    ("language", "query", "written", "is_found"),
    [
        ("fr", "Dupont", "Dupond", True),
        ("fr", "Lecorre", "Le Cor", True),
        ("fr", "Le Goff", "Legof", True),
        ("en", "Ogilvy", "Ogilvie", True),
        ("en", "Stephen Knight", "Steven Night", True),
        ("fr", "Anne-Laure Kerbrat Gilo", "Anne-Laure Kerbrat Guilo", True),
        ("fr", "Dupont", "Dumont", False),
        ("fr", "Marie Dupont", "Marie Dumont", False),
        ("fr", "Paris", "Marie", False),
        ("fr", "Jean-Christophe Dupont", "Jean-Christophe Durand", False),
        ("fr", "Antenne 2", "Antenne 3", False),
    ],
)
def test_which_names_sound_alike(archive_of, language, query, written, is_found):
    archive = archive_of(f"ah {person(written)} ah", language=language)
    assert found(archive, query) == [(written, "near")] * is_found


def test_of_nested_entities_the_innermost_that_passes_is_the_hit(archive_of):
    archive = archive_of(f"la <org.adm> mairie de {town('Brest')} </org.adm> ferme")
    assert found(archive, "Brest") == found(archive, "Brest", types=["LOC"]) == [("Brest", "exact")]
    assert found(archive, "Brest", types=["org"]) == [("mairie de Brest", "exact")]
    assert found(archive, "Brest", types=["pers"]) == found(archive, "ferme", types=["org"]) == []


def test_filters_on_speakers_and_recordings(archive_of, tmp_path):
    line = result(f"bonjour {town('Brest')} bonjour {town('Brest')}", "matin [1]", tmp_path / "m.wav")
    words = tuple(replace(word, speaker=("Léa", "Luc")[at // 2]) for at, word in enumerate(line.words))
    archive = archive_of(replace(line, transcript=replace(line.transcript, words=words)), "bonjour Brest")
    for query, first in (("bonjour", 0), ("Brest", 1)):
        (hit,) = archive.search(query, Filters(speakers=["lea"]))
        assert (hit.speaker, hit.span[0]) == ("Léa", first)
        assert found(archive, query, speakers=["nobody"]) == found(archive, query, recordings=["x"]) == []
        for name in ("matin [1]", "MATIN [*"):
            assert [hit.id for hit in archive.search(query, Filters(recordings=[name]))] == ["matin [1]"] * 2
    assert [it.mentions for it in archive.most_mentioned(Filters(speakers=["Luc"]))] == [1]


def test_dates_are_filtered_by_value_and_other_hits_by_the_dates_beside_them(archive_of, tmp_path):
    def dated(value):
        line = result(f"<time.date.abs> ce jour </time.date.abs> à {town('Brest')}", value, tmp_path / value)
        date, place = line.transcript.entities
        return replace(line, transcript=line.transcript.with_entities([replace(date, value=value), place]))

    archive = archive_of(*map(dated, ("1998", "1998-02-14", "2001-12", "1980/1990")), town("Brest"))
    for query in ("", "jour", "Brest", "à"):
        for date, expected in {
            "1998": ["1998", "1998-02-14"],
            "1998-02": ["1998-02-14"],
            "1985": ["1980/1990"],
            "1999..": ["2001-12"],
            "1998-02..2001": ["1998-02-14", "2001-12"],
        }.items():
            assert [hit.id for hit in archive.search(query, Filters(date=date))] == expected
    for wrong in ("14/02/1998", "1998-13", "2001..1998"):
        with pytest.raises(UsageError, match="not a date"):
            archive.search("", Filters(date=wrong))


def test_the_shortcuts_for_large_archives_change_no_hit(archive_of, tmp_path, monkeypatch):
    archive = archive_of("rien")
    for gap in range(90, 300, 7):
        line = result(f"{'mot ' * gap}<time.date.abs> 1998 </time.date.abs> {'mot ' * 25}<loc> Brest </loc>")
        date, town = line.transcript.entities
        dated = line.transcript.with_entities([replace(date, value="1998"), town])
        archive.add(replace(line, id=str(gap), transcript=dated))

    def hits():
        return [archive.search(query, Filters(date="1998"), limit=None) for query in ("mot", "Brest", "")]

    usual = hits()
    assert list(map(len, usual)) == [30 * 56, 30, 30]
    monkeypatch.setattr("speechner.archive.scope._FEW_DATES", 0)
    monkeypatch.setattr("speechner.archive.searching._MANY_NAMES", 0)
    assert hits() == usual


def test_a_persons_mentions_are_grouped(archive_of):
    names = ("Marie Dupont", "madame Dupont", "Dupont")
    archive = archive_of(" et ".join(map(person, names)), person("Mme Dupont"), town("Brest"))
    first, second = archive.most_mentioned()
    assert (first.name, first.mentions, first.recordings, second.name) == ("Marie Dupont", 4, 2, "Brest")
    assert set(first.forms) == {*names, "Mme Dupont"}
    hits = archive.search("Marie Dupont")
    assert [(hit.match, hit.group) for hit in hits] == [
        (match, "Marie Dupont") for match in ("exact", "person", "person", "person")
    ]


def test_a_full_name_that_is_misspelled_finds_the_persons_shorter_names_too(archive_of):
    names = ("Soizic Morvan", "madame Morvan", "Soizic Kerbrat")
    archive = archive_of(" puis ".join(map(person, names)))
    assert found(archive, "Soazic Morvant") == [(name, "near") for name in names[:2]]


def test_namesakes_stay_apart(archive_of):
    names = ("Marie Dupont", "Jean Dupont", "monsieur Dupont", "Dupont")
    archive = archive_of(" et ".join(map(person, names)), f"{person('Luc Dupont')} , {person('Dupont')}")
    counts = {subject.name: subject.mentions for subject in archive.most_mentioned()}
    assert counts == {"Marie Dupont": 1, "Jean Dupont": 2, "Luc Dupont": 2, "Dupont": 1}
    assert found(archive, "Marie Dupont") == [("Marie Dupont", "exact"), ("Dupont", "near")]


def test_pages_of_hits_follow_each_other(archive_of):
    archive = archive_of(*[f"{person('Dupont')} , dupont et {person('Dupond')}"] * 3)
    pages = [archive.search("Dupont", offset=offset, limit=2) for offset in range(0, 10, 2)]
    assert [hit for page in pages for hit in page] == archive.search("Dupont", limit=None)
    assert [len(page) for page in pages] == [2, 2, 2, 2, 1]


@pytest.fixture(scope="module")
def operators(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("operators") / "a.db", create=True)
    archive.add(result(f"this OR that , NEAR {town('Brest')} ; DROP TABLE names"))
    return archive


def test_query_syntax_is_plain_text(operators):
    assert found(operators, "this OR that") == [("this OR that", "exact")]
    assert found(operators, "'; DROP TABLE names; --") == [("DROP TABLE names", "exact")]
    for query in ("that OR this", "th*", '"', "keys: this", "NEAR(this that)", "%", "_", "\0", "\udce9"):
        assert found(operators, query) == []
    with pytest.raises(UsageError, match="limited to"):
        operators.search("a" * 1000)


@given(st.lists(st.sampled_from([*"\"'*^:(){}[]+-\\%_;é\0 ", "OR", "NOT", "keys"]), min_size=1, max_size=8))
def test_no_operator_widens_a_search_or_breaks_it(operators, pieces):
    text = "".join(pieces) + " absent"
    assert operators.search(text) == operators.search("Brest", Filters([text], [text], [text])) == []

import pytest

from speechner.languages.people import fullest_names, person_of


@pytest.mark.parametrize(
    ("short", "full", "is_same"),
    [
        ("Dupont", "Marie Dupont", True),
        ("Mme Dupont", "marie dupont", True),
        ("le docteur Dupont", "Marie Dupont", True),
        ("J.-P. Dupont", "Jean-Pierre Dupont", True),
        ("Jean Pierre Dupont", "Jean-Pierre Dupont", True),
        ("le général de Gaulle", "Charles de Gaulle", True),
        ("Giscard d' Estaing", "Valéry Giscard d' Estaing", True),
        ("Kennedy's", "John F. Kennedy", True),
        ("M. Dupont", "Marie Dupont", False),
        ("Mrs Smith", "John Smith", False),
        ("Pierre Dupont", "Jean-Pierre Dupont", False),
        ("Marie", "Marie Dupont", False),
    ],
)
def test_which_names_are_one_person(short, full, is_same):
    people = [person_of(name.split()) for name in (short, full)]
    assert (len(set(fullest_names(people).values())) == 1) == is_same

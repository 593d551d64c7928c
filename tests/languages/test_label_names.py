import pytest

from speechner.annotation import quaero
from speechner.languages.label_names import label_name


@pytest.mark.parametrize("language", ["fr", "en"])
def test_every_label_has_a_name_of_its_own_and_so_has_every_family(language):
    names = {label_name(label, language) for label in quaero.LABELS | quaero.IDENTIFIERS}
    assert len(names) == len(quaero.LABELS | quaero.IDENTIFIERS)
    families = {label_name(quaero.family(label), language) for label in quaero.TYPES}
    assert all(name[0].isupper() for name in names | families)


def test_a_name_is_in_the_language_of_the_result_or_else_in_english():
    names = [label_name("loc.adm.town", language) for language in (None, "fr-CA", "English", "de")]
    assert names == ["Ville", "Ville", "Town", "Town"]


def test_a_label_of_another_tag_set_is_named_if_it_is_a_common_one():
    assert [label_name(label, "en") for label in ("PER", "LOC", "drug")] == ["Person", "Place", "drug"]

from types import SimpleNamespace

import pytest

from speechner.annotation.tokens import from_text
from speechner.systems.tagging import Tagging


@pytest.mark.parametrize(
    ("text", "notices"),
    [
        ("Sie hat gestern in Berlin mit dem französischen Präsidenten gesprochen und war zufrieden.", 1),
        ("Elle a parlé hier à Berlin avec Wolfgang Schäuble et Annegret Kramp-Karrenbauer.", 0),
        ("Wolfgang Schäuble, Friedrichshafen", 0),
    ],
)
def test_a_text_that_names_no_language_is_noticed_once_if_it_is_in_another(text, notices, caplog):
    step = Tagging(SimpleNamespace(languages=["en", "fr"], tag=list))
    for _ in range(2):
        (tagged,) = step.annotate([from_text(text)], [None])
    assert caplog.text.count("the language is de") == len(caplog.records) == notices
    assert tagged.language is None

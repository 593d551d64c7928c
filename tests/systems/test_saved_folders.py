"""Folders of format version 1, trained on tones. They name no search, pairs, encoder or word classes.

They stand for what users have stored: never save them again.
"""

from pathlib import Path

import pytest
from tones import say

import speechner

SAVED = Path(__file__).with_name("saved")
TAGGED = "<loc.add.phys> <zip-code> two one </zip-code> </loc.add.phys>"


@pytest.mark.parametrize(
    ("options", "search"),
    [({}, "pyctcdecode"), ({"beam": {"search": "tree"}}, "tree"), ({"nbest": 2}, "tree")],
)
def test_a_ctc_model_decodes_with_its_own_search_or_the_tree_search(options, search):
    system = speechner.load(SAVED / "e2e", **options)
    assert system.recogniser.beam.settings.search == search
    assert system.decode(say(["two", "one"]), 16000).tagged == TAGGED


def test_a_tagger_tags():
    assert speechner.load(SAVED / "tagger").tag("two one").tagged == TAGGED

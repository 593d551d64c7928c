"""The chain recogniser's words and pronunciations. These tests need no Kaldi."""

import shutil
from collections import Counter

import pytest

from speechner.errors import SpeechnerError
from speechner.lm.estimation import estimate
from speechner.recognisers.kaldi.lexicon import espeak_lexicon, find_lexicon, read_lexicon
from speechner.recognisers.kaldi.word_list import commonest_words

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")


def test_the_usual_forms_of_a_lexicon_are_read(tmp_path):
    lines = [";;; CMUdict", "A  AH", "A(2)\tEY", "a AH", "", "été 0.75 e t e", "Brest b R E s t # a town"]
    (tmp_path / "words.dic").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert read_lexicon(tmp_path / "words.dic") == {
        "a": [("AH",), ("EY",)],
        "été": [("e", "t", "e")],
        "brest": [("b", "R", "E", "s", "t")],
    }


def test_a_word_with_no_phone_is_refused_with_its_line(tmp_path):
    (tmp_path / "lexicon.txt").write_text("a AH\nb\n")
    with pytest.raises(SpeechnerError, match=r"lexicon\.txt, line 2: expected a word, then its phones"):
        read_lexicon(tmp_path / "lexicon.txt")


def test_a_corpus_has_a_lexicon_only_if_that_says_its_words(tmp_path):
    counts = Counter({"a": 1, "la": 5, "mairie": 4})
    (tmp_path / "english.dic").write_text("A AH\nGO G OW\n")
    (tmp_path / "spelling.dic").write_text("3\na\nla\nmairie/S\n")
    (tmp_path / "picture.dict").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    (tmp_path / "folder.dict").mkdir()
    assert find_lexicon(tmp_path, counts) is None
    (own := tmp_path / "folder.dict/lexicon.txt").write_text("la l a\nmairie m E R i\n")
    assert find_lexicon(tmp_path, counts) == own


@needs_espeak
def test_espeak_gives_elisions_liaisons_and_borrowed_words():
    lexicon = espeak_lexicon(["l'", "qu'", "les", "'", "oui. non", "ami", "weekend"], "French")
    assert (lexicon["l'"], lexicon["qu'"]) == ([("l",)], [("k",)])
    assert lexicon["les"] == [("l", "e"), ("l", "e", "z")]
    assert lexicon["ami"] == [("a", "m", "i")]
    assert lexicon["weekend"][0][0] == "w" and "'" not in lexicon


@needs_espeak
def test_a_language_that_espeak_lacks_asks_for_a_lexicon():
    with pytest.raises(SpeechnerError, match=r"'zzz'.*give kaldi\.lexicon"):
        espeak_lexicon(["a"], "zzz")


def test_without_espeak_one_line_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SpeechnerError, match="apt-get install espeak-ng"):
        espeak_lexicon(["a"], "fr")


def test_the_commonest_words_of_the_transcripts_come_before_those_of_other_text(tmp_path):
    said, written = ["la mairie", "la gare", "la mairie"], ["un port", "le port", "ce port"]
    estimate(map(str.split, said + written), 2, arpa := tmp_path / "lm.arpa", estimator="python")
    counts = Counter(" ".join(said).split())
    assert commonest_words(counts, arpa, 2) == ["la", "mairie"]
    assert commonest_words(counts, arpa, 4) == ["la", "mairie", "gare", "port"]
    assert len(commonest_words(counts, arpa, 160_000)) == 7

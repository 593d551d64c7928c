"""What Praat's and ELAN's files carry besides the tree, and the forms that other programs give them."""

from dataclasses import replace

import pympi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio import textgrid
from results import result, timed
from speech import silence, write_wav

from speechner import SpeechnerError
from speechner.annotation.tokens import from_text
from speechner.corpora.formats import read_labelled
from speechner.corpora.manifest import Utterance
from speechner.export.files import write_results

BOTH = pytest.mark.parametrize("name", ["a.TextGrid", "a.eaf"])
PHRASES = [
    "21/05/2012",
    "-5°C",
    "(oui)",
    "« non »",
    "d'Orléans",
    "l' eau",
    "3 %",
    "12€",
    "a , b",
    "et/ou",
    "!",
]


def round_trip(line, path):
    path.unlink(missing_ok=True)
    write_results([line], path)
    (back,) = read_labelled(path)
    return back


def with_words(line, words):
    return replace(line, transcript=replace(line.transcript, words=tuple(words)))


@BOTH
@settings(max_examples=40)
@given(phrases=st.lists(st.sampled_from(PHRASES), min_size=1, max_size=5))
def test_the_spacing_of_the_text_comes_back(name, phrases, tmp_path_factory):
    transcript, duration = timed(from_text(text := " ".join(phrases)))
    line = Utterance("u", transcript, duration=duration)
    assert round_trip(line, tmp_path_factory.getbasetemp() / name).text == text


@BOTH
def test_speakers_and_guessed_times_come_back(name, tmp_path):
    line = result("un deux trois quatre")
    one, two, three, four = line.words
    words = [
        replace(one, speaker="Lina"),
        replace(two, speaker="Lina", guessed=True, within=(1.0, 1.9)),
        replace(three, speaker="Marc", guessed=True, within=(1.0, 1.9)),
        four,
    ]
    assert list(round_trip(with_words(line, words), tmp_path / name).words) == words


@BOTH
def test_a_time_that_is_invented_or_moved_comes_back_as_guessed(name, tmp_path):
    line = result("un deux trois quatre")
    one, two, three, four = line.words
    words = [one, replace(two, start=None, end=None), three, replace(four, start=1.6)]
    back = round_trip(with_words(line, words), tmp_path / name).words
    assert [word.within for word in back if word.guessed] == [(0.9, 1.5), (1.5, 2.4), (1.6, 2.4)]


def test_the_aligners_tier_for_each_speaker_is_read(tmp_path):
    grid = textgrid.Textgrid()
    tiers = {
        "Lina B - words": [(0, 1, "bonjour"), (3, 4, "merci")],
        "Lina B - phones": [(0, 1, "b")],
        "Marc - words": [(1, 2, "salut")],
    }
    for name, entries in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, entries, 0, 5))
    grid.save(tmp_path / "a.TextGrid", "long_textgrid", True)
    (line,) = read_labelled(tmp_path / "a.TextGrid")
    assert (line.text, line.duration) == ("bonjour salut merci", 5)
    assert [word.speaker for word in line.words] == ["Lina B", "Marc", "Lina B"]


def test_a_binary_textgrid_is_told_how_to_be_saved(tmp_path):
    (tmp_path / "a.TextGrid").write_bytes(b"ooBinaryFile\x08TextGrid" + bytes(16) + b"\x40\x81")
    with pytest.raises(SpeechnerError, match=r"(?i)binary.*as (a )?text"):
        read_labelled(tmp_path / "a.TextGrid")


def with_untimed_tier(path, name):
    write_results([result()], path)
    document = pympi.Eaf(str(path), suppress_version_warning=True)
    document.add_linguistic_type("gloss", timealignable=False)
    document.add_tier(name, "gloss", "words")
    document.add_ref_annotation(name, "words", 1200, "mayor")
    document.to_file(str(path))
    return path


@pytest.mark.parametrize("name", ["word gloss", "motivation", "mots", "entity notes"])
def test_an_untimed_tier_of_notes_does_no_harm(name, tmp_path):
    (line,) = read_labelled(with_untimed_tier(tmp_path / "a.eaf", name))
    assert line.tagged == result().tagged


def test_untimed_entities_are_refused(tmp_path):
    with pytest.raises(SpeechnerError, match="'entities 4' have no times"):
        read_labelled(with_untimed_tier(tmp_path / "a.eaf", "entities 4"))


@pytest.mark.parametrize("stem", ["séance du 3 #1", "50%20"])
def test_elan_is_given_the_path_of_its_recording_unescaped(stem, tmp_path):
    audio = write_wav(tmp_path / f"{stem}.wav", silence(1))
    assert round_trip(result(audio=audio), tmp_path / "a.eaf").audio == audio
    (media,) = pympi.Eaf(str(tmp_path / "a.eaf"), suppress_version_warning=True).get_linked_files()
    assert (media["MEDIA_URL"], media["RELATIVE_MEDIA_URL"]) == (f"file://{audio}", f"./{stem}.wav")


def test_elans_times_start_at_the_origin_of_its_recording(tmp_path):
    write_results([result(audio=tmp_path / "absent.wav")], path := tmp_path / "a.eaf")
    path.write_text(path.read_text("utf-8").replace("MIME_TYPE", 'TIME_ORIGIN="4000" MIME_TYPE'), "utf-8")
    (line,) = read_labelled(path)
    assert (line.offset, line.entities[-1].start, line.entities[-1].end) == (4, 6.5, 7.4)

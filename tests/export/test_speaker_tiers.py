"""A tier per speaker in Praat and ELAN."""

from dataclasses import replace

import pympi
import pytest
from conversations import conversation, conversations, interview, spoken
from hypothesis import given, settings
from praatio import textgrid
from results import essence, result

from speechner import SpeechnerError, read_labelled, write_results

BOTH = pytest.mark.parametrize("name", ["a.TextGrid", "a.eaf"])


def round_trip(lines, path):
    path.unlink(missing_ok=True)
    write_results(lines, path)
    return read_labelled(path)


def praat_file(path, tiers):
    grid = textgrid.Textgrid()
    for name, entries in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, entries, 0, 9))
    grid.save(path, "long_textgrid", True)
    return path


@BOTH
@settings(max_examples=60)
@given(line=conversations())
def test_any_conversation_comes_back(name, line, tmp_path_factory):
    (back,) = round_trip([line], tmp_path_factory.getbasetemp() / name)
    assert (essence([back]), spoken(back)) == (essence([line]), spoken(line))
    assert not any(word.guessed for word in back.words)


def test_other_libraries_find_a_tier_for_each_speaker(tmp_path):
    write_results([interview()], tmp_path / "a.TextGrid")
    grid = textgrid.openTextgrid(tmp_path / "a.TextGrid", False, reportingMode="error")
    assert [item.label for item in grid.getTier("speaker2 - entities 1").entries] == [
        "amount",
        "loc.adm.town",
    ]
    assert [item.label for item in grid.getTier("speaker1 - words").entries][-3:] == [
        "À",
        "Brest,",
        "vraiment ?",
    ]
    write_results([interview()], tmp_path / "a.eaf")
    document = pympi.Eaf(str(tmp_path / "a.eaf"), suppress_version_warning=True)
    assert document.get_parameters_for_tier("speaker2 - words")["PARTICIPANT"] == "speaker2"
    assert document.get_annotation_data_for_tier("speaker2 - values 1") == [
        (3662500, 3663400, "97.5 EUR = 97,5 euros")
    ]


@BOTH
def test_a_value_comes_back_unless_its_words_are_corrected(name, tmp_path):
    (back,) = round_trip([interview()], path := tmp_path / name)
    assert (back.text, back.entities) == (interview().text, interview().entities)
    path.write_text(path.read_text("utf-8").replace("97,5", "87,5", 1), "utf-8")
    amount = read_labelled(path)[0].entities[1]
    assert (amount.text, amount.value, amount.unit) == ("87,5 euros", None, None)


@BOTH
def test_renaming_the_tier_of_words_renames_its_speaker(name, tmp_path):
    write_results([interview()], path := tmp_path / name)
    path.write_text(path.read_text("utf-8").replace("speaker2 - words", "Marc - words"), "utf-8")
    (back,) = read_labelled(path)
    assert (back.tagged, back.entities[1].speaker) == (interview().tagged, "Marc")


@BOTH
@pytest.mark.parametrize(("speakers", "tier"), [(["Lina", "Marc"], '"Marc - words"'), (["Lina"], '"words"')])
def test_the_speakers_of_lines_come_back_and_a_lone_one_keeps_the_plain_tiers(name, speakers, tier, tmp_path):
    lines = [
        replace(result(name=speaker, audio=tmp_path / "a.wav", offset=10 * rank), speaker=speaker)
        for rank, speaker in enumerate(speakers)
    ]
    back = round_trip(lines, tmp_path / name)
    assert (essence(back), [line.speaker for line in back]) == (essence(lines), speakers)
    assert tier in (tmp_path / name).read_text("utf-8")


def test_an_entity_that_spans_a_change_is_cut_there(tmp_path):
    line = conversation(("A", 0, "<pers.ind> Lina Morvan </pers.ind>"))
    words = (line.words[0], replace(line.words[1], speaker="B"))
    (back,) = round_trip(
        [replace(line, transcript=replace(line.transcript, words=words))], tmp_path / "a.eaf"
    )
    assert [(item.text, item.speaker) for item in back.entities] == [("Lina", "A"), ("Morvan", "B")]


def test_a_sentence_that_another_talks_over_stays_whole_with_its_entity(tmp_path):
    tiers = {
        "Lina - words": [(0, 1, "avec"), (1, 2, "Anne"), (2, 3, "Roux")],
        "Marc - words": [(1.6, 2.2, "oui")],
        "entities": [(1, 3, "pers.ind")],
    }
    (line,) = read_labelled(praat_file(tmp_path / "a.TextGrid", tiers))
    assert line.tagged == "avec <pers.ind> Anne Roux </pers.ind> oui"


@pytest.mark.parametrize("form", ["{}", "{}_transcription", "text@{}", "{} - utterances", "mots-{}"])
def test_tiers_that_are_named_after_their_speakers_are_read(form, tmp_path):
    tiers = {
        form.format("Lina"): [(0, 2, "tu viens"), (4, 5, "bon")],
        form.format("Marc"): [(1.5, 3, "non")],
        "notes": [(0, 5, "porte")],
    }
    (line,) = read_labelled(praat_file(tmp_path / "a.TextGrid", tiers))
    assert spoken(line) == [("tu", "Lina"), ("viens", "Lina"), ("non", "Marc"), ("bon", "Lina")]


@pytest.mark.parametrize("tiers", [{"phones": [(0, 1, "b")]}, {"fr": [(0, 1, "oui")], "en": [(0, 1, "yes")]}])
def test_tiers_that_cannot_be_speakers_are_refused(tiers, tmp_path):
    with pytest.raises(SpeechnerError, match="no tier is named 'words'; it has '"):
        read_labelled(praat_file(tmp_path / "a.TextGrid", tiers))


def test_a_tier_of_all_the_words_takes_its_speakers_from_theirs(tmp_path):
    tiers = {
        "words": [(0, 1, "Oui"), (1, 2, "Non")],
        "A - words": [(0, 1, "oui")],
        "B - words": [(1, 2, "non")],
    }
    assert spoken(read_labelled(praat_file(tmp_path / "a.TextGrid", tiers))[0]) == [
        ("Oui", "A"),
        ("Non", "B"),
    ]


def test_elans_participants_are_speakers(tmp_path):
    document = pympi.Eaf()
    for start, (tier, participant, text) in enumerate([("A", "Lina", "oui"), ("B", "Marc", "non")]):
        document.add_tier(tier, part=participant)
        document.add_annotation(tier, 1000 * start, 1000 * start + 900, text)
    document.to_file(str(tmp_path / "a.eaf"))
    assert spoken(read_labelled(tmp_path / "a.eaf")[0]) == [("oui", "Lina"), ("non", "Marc")]

"""The transcript to read, as text and in Word, and the workbook."""

import json
import time
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import docx
import openpyxl
import pytest
from conversations import NAMES, conversation, conversations, interview, with_value
from hypothesis import given, settings
from results import MAYOR, result

from speechner import SpeechnerError, read_labelled, write_results
from speechner.annotation.paragraphs import paragraphs
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Entity
from speechner.corpora.manifest import Utterance
from speechner.export import workbook
from speechner.export.formats import formatted


def text_of(*lines):
    return "".join(formatted(lines, "txt"))


def sheets(lines, path):
    write_results(lines, path)
    return openpyxl.load_workbook(path)


def test_the_text_has_a_paragraph_for_each_turn():
    assert text_of(interview()).replace("\u00a0", " ").split("\n\n") == [
        "talk\n====",
        "speaker1 est peut-être Lina Morvan, d'après « Je m'appelle Lina Morvan. » (0:00:00)",
        "[0:00:00] speaker1 : Je m'appelle Lina Morvan.",
        "[1:01:01] speaker2 : Ça coûte 97,5 euros à Brest.",
        "[1:01:02] speaker1 : À Brest, vraiment ?\n",
    ]


def test_the_segments_of_a_recording_run_on_under_one_title(tmp_path):
    segments = [(3, "A", "come in"), (1, "A", "do"), (5, "B", "thanks"), (7, None, "bang")]
    lines = [
        Utterance(text, from_text(text, "en"), tmp_path / "show.wav", offset, 2.0, speaker)
        for offset, speaker, text in segments
    ]
    assert (
        text_of(*lines) == "show\n====\n\n[0:00:01] A: do come in\n\n[0:00:05] B: thanks\n\n[0:00:07] bang\n"
    )
    assert text_of(*(Utterance(text, from_text(text)) for text in ("un", "deux"))) == "un\n\ndeux\n"


def test_without_speakers_paragraphs_end_with_sentences_and_at_long_pauses():
    line = conversation((None, 0, " ".join([MAYOR] * 3)), (None, 16, " ".join([MAYOR] * 25)))
    assert [stop - first for first, stop in paragraphs(line.transcript)] == [33, 110, 110, 55]
    unpunctuated = result(" ".join(["<pers.ind> lina morvan </pers.ind> parle"] * 200)).transcript
    ranges = paragraphs(unpunctuated)
    assert all(stop - first <= 110 and first % 3 != 1 for first, stop in ranges) and ranges[-1][1] == 600


@settings(max_examples=40)
@given(line=conversations(NAMES))
def test_paragraphs_hold_every_word_once_and_one_speaker_each(line):
    ranges = paragraphs(line.transcript)
    assert [0, len(line.words)] == [ranges[0][0], ranges[-1][1]]
    assert all(before[1] == after[0] for before, after in pairwise(ranges))
    assert all(len({word.speaker for word in line.words[first:stop]}) == 1 for first, stop in ranges)


def test_word_has_the_same_paragraphs_and_txt_alone_stays_json(cli, tmp_path):
    write_results([interview()], source := tmp_path / "a.jsonl")
    cli("convert", source, "--output", tmp_path / "a.docx")
    title, *rest = [item for item in docx.Document(tmp_path / "a.docx").paragraphs if item.text]
    assert (title.text, title.style.name) == ("talk", "Heading 1")
    assert [item.text for item in rest] == text_of(interview()).strip().split("\n\n")[1:]
    assert [run.text.split()[0] for run in rest[1].runs if run.bold] == ["speaker1"]
    cli("convert", source, "--output", tmp_path / "a.txt")
    assert json.loads((tmp_path / "a.txt").read_text("utf-8"))["id"] == "talk"
    assert "--output" in cli("convert", source, "--format", "docx", status=2).stderr


def test_the_workbook_has_a_row_for_each_outermost_entity_and_a_summary(tmp_path):
    entities, summary = sheets([interview()], tmp_path / "a.xlsx")
    header, *rows = entities.values
    assert header[:8] == (
        "Enregistrement",
        "Temps",
        "Locuteur",
        "Type",
        "Entité",
        "Valeur",
        "Unité",
        "Phrase",
    )
    sentence = "Ça coûte 97,5 euros à Brest."
    assert rows[1][:8] == (
        "talk",
        timedelta(seconds=3662),
        "speaker2",
        "Quantité",
        "97,5 euros",
        97.5,
        "EUR",
        sentence,
    )
    assert (len(rows), entities["B2"].number_format) == (4, "[h]:mm:ss")
    assert (entities.freeze_panes, entities.auto_filter.ref) == ("A2", "A1:K5")
    assert {("Ville", 2), ("Total", 4), ("Brest", 2), ("talk", 4)} <= {row[:2] for row in summary.values}


def test_an_english_result_gets_english_words_and_a_telephone_number_keeps_its_zero(tmp_path):
    line = with_value(
        conversation(("A", 0, "<loc.add.elec> 01 02 </loc.add.elec>"), language="en"), 0, "0102"
    )
    book = sheets([line], tmp_path / "a.xlsx")
    assert book.sheetnames == ["Entities", "Summary"]
    assert [book.active[cell].value for cell in ("D2", "F2")] == ["Phone number or online address", "0102"]


@pytest.mark.parametrize("text", ["=SUM(A1)", "#N/A", "<w:p>&amp;", "a\x00\x1b\ufffe\ud800b"])
def test_users_text_stays_text(text, tmp_path):
    transcript = from_text(text)
    line = Utterance(text, transcript.with_entities([Entity("name", 0, len(transcript.words))]), speaker=text)
    shown = text if text.isprintable() else "a" + "\ufffd" * 4 + "b"
    book = sheets([line], tmp_path / "a.xlsx")
    assert {book.active[f"{column}2"].value for column in "CEHK"} == {shown}
    assert not any(cell.data_type in "fe" for sheet in book for row in sheet for cell in row)
    write_results([line], tmp_path / "a.docx")
    assert docx.Document(tmp_path / "a.docx").paragraphs[0].text == f"{shown}\u00a0: {shown}"


@pytest.mark.parametrize(("count", "sizes"), [(0, [1]), (2, [5]), (5, [5, 5, 3])])
def test_rows_past_the_limit_go_on_in_another_sheet(count, sizes, monkeypatch, tmp_path):
    monkeypatch.setattr(workbook, "MAX_ROWS", 5)
    *entities, _ = sheets([result(name=f"u{rank}") for rank in range(count)], tmp_path / "a.xlsx")
    assert [sheet.max_row for sheet in entities] == sizes


@pytest.mark.parametrize("language", ["fr", "en"])
def test_the_workbook_is_refused_as_an_input_because_it_is_a_report(language, tmp_path):
    write_results([interview(language=language)], tmp_path / "a.xlsx")
    with pytest.raises(SpeechnerError, match=r"is a report.*use the JSON results"):
        read_labelled(tmp_path / "a.xlsx")


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx"])
def test_an_earlier_document_is_backed_up_only_if_it_differs(name, monkeypatch, tmp_path):
    write_results([interview()], tmp_path / name)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    write_results([interview()], tmp_path / name)
    assert not list(tmp_path.glob("*.bak"))
    write_results([result()], tmp_path / name)
    assert len(list(tmp_path.glob("*.bak"))) == 1


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx"])
def test_a_failure_on_the_way_leaves_no_file(name, tmp_path):
    with pytest.raises(SpeechnerError, match="not a time"):
        write_results([result(), replace(result(), offset=1e30)], tmp_path / name)
    assert not list(tmp_path.iterdir())

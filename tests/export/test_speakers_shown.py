"""Speakers and values in the tree, CSV, subtitles, CTM and RTTM, and renaming speakers."""

import csv
import io
import shutil
import subprocess
from dataclasses import replace

import pytest
import srt
import webvtt
from conversations import NAMES, conversation, conversations, interview, spoken, with_value
from hypothesis import given, settings
from results import result

from speechner import SpeechnerError, read_labelled, read_manifest, write_results
from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.turns import turns_of
from speechner.corpora.rttm import parse_rttm
from speechner.corpora.speakers import rename_speakers, speakers_of
from speechner.export.formats import formatted
from speechner.export.table import HEADER


def written(name, *lines):
    return "".join(formatted(lines, name))


def table(*lines):
    return list(csv.DictReader(io.StringIO(written("csv", *lines), newline="")))


def test_the_tree_shows_turns_values_and_a_suggested_name():
    assert written("tree", interview()).splitlines()[1:7] == [
        'Suggestion: speaker1 may be Lina Morvan, from "Je m\'appelle Lina Morvan." (0:00:00)',
        "[0:00.50] speaker1: Je m'appelle Lina Morvan.",
        "└─ pers.ind      Lina Morvan  0:02.00-0:02.90",
        "[1:01:01.50] speaker2: Ça coûte 97,5 euros à Brest.",
        "├─ amount        97,5 euros   1:01:02.50-1:01:03.40  = 97.5 EUR",
        "│  └─ val        97,5         1:01:02.50-1:01:02.90",
    ]
    assert "Suggestion" not in written("tree", *rename_speakers([interview()], {"speaker1": "Lina Morvan"}))


def test_csv_gains_columns_at_its_end_only_if_some_result_needs_them():
    plain, fixed = result(), HEADER.strip().split(",")
    assert written("csv", plain).startswith(HEADER)
    assert list(table(plain, replace(plain, speaker="=Lina"))[-1].items())[11:] == [("speaker", "'=Lina")]
    assert list(table(with_value(plain, 0, "-5"))[0].items())[11:] == [("value", "-5"), ("unit", "")]
    rows = table(plain, interview())
    assert list(rows[0]) == [*fixed, "speaker", "value", "unit"]
    assert [list(row.values())[11:] for row in rows if row["value"]] == [["speaker2", "97.5", "EUR"]]


def test_a_line_end_in_a_name_starts_no_row_of_the_csv():
    rows = table(replace(result(), speaker="a\r=1+1"))
    assert {row["speaker"] for row in rows} == {"a\r=1+1"}


def test_an_interrupted_csv_keeps_its_finished_rows():
    def interrupted():
        yield result()
        raise KeyboardInterrupt

    parts = []
    with pytest.raises(KeyboardInterrupt):
        parts.extend(formatted(interrupted(), "csv"))
    assert "".join(parts) == written("csv", result())


def test_a_cue_has_one_speaker():
    line = conversation(("Lina", 0, "tu viens"), ("Marc", 1, "non"), ("Lina", 1.5, "bon"))
    cues = [cue.content for cue in srt.parse(written("srt", line))]
    assert cues == ["[Lina]: tu viens", "[Marc]: non", "[Lina]: bon"]
    voices = [(cue.voice, cue.text) for cue in webvtt.from_string(written("vtt", line))]
    assert voices == [("Lina", "tu viens"), ("Marc", "non"), ("Lina", "bon")]


def test_srt_names_the_speakers_of_lines_only_if_there_are_several(tmp_path):
    first = replace(result(audio=tmp_path / "a.wav"), speaker="Lina")
    second = replace(result(audio=tmp_path / "a.wav", offset=9), speaker="Marc")
    assert written("srt", first) == written("srt", result())
    assert [cue.content[:7] for cue in srt.parse(written("srt", first, second))] == ["[Lina]:", "[Marc]:"]
    assert "<v Lina>" in written("vtt", first)


@pytest.mark.parametrize("name", ["a.srt", "a.vtt", "a.ctm"])
@settings(max_examples=30)
@given(line=conversations(NAMES))
def test_each_speakers_words_come_back(name, line, tmp_path_factory):
    def by_speaker(item):
        return sorted(
            ((speaker.replace(" ", "_"), text) for text, speaker in spoken(item)), key=lambda pair: pair[0]
        )

    (path := tmp_path_factory.getbasetemp() / name).unlink(missing_ok=True)
    write_results([line], path)
    assert by_speaker(read_labelled(path)[0]) == by_speaker(line)


def test_a_cue_that_another_overlaps_keeps_its_own_times(tmp_path):
    write_results([conversation(("A", 0, "un deux trois quatre"), ("B", 0.5, "oui oui"))], tmp_path / "a.vtt")
    (back,) = read_labelled(tmp_path / "a.vtt")
    assert turns_of(back.transcript) == [(0.5, 2.4, "A"), (1.0, 1.9, "B")]


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs NIST's sctk")
def test_sclite_reads_a_ctm_with_speakers(tmp_path):
    write_results([conversation(("A", 0, "un trois"), ("B", 0.2, "deux"))], tmp_path / "a.ctm")
    (tmp_path / "a.stm").write_text("talk 1 a 0 9 un deux trois\n")
    command = ["sctk", "sclite", "-r", "a.stm", "stm", "-h", "a.ctm", "ctm", "-o", "pra", "stdout"]
    assert b"(#C #S #D #I) 3 0 0 0" in subprocess.run(command, cwd=tmp_path, capture_output=True).stdout


@settings(max_examples=30)
@given(line=conversations(NAMES))
def test_rttm_holds_the_turns_in_ten_fields(line):
    text = written("rttm", replace(line, id="my talk"))
    assert {len(row.split()) for row in text.splitlines()} == {10}
    turns = [turn._replace(speaker=turn.speaker.replace(" ", "_")) for turn in turns_of(line.transcript)]
    assert parse_rttm(text, "") == {"my_talk": sorted(turns)}


def test_rttm_takes_an_untimed_segment_whole_and_needs_a_speaker(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"audio_filepath": "show.wav", "offset": 2, "duration": 3, "speaker": "Lina", "text": "oui"}'
    )
    cli("convert", tmp_path / "a.jsonl", "--output", tmp_path / "a.rttm")
    assert (tmp_path / "a.rttm").read_text() == "SPEAKER show 1 2.000 3.000 <NA> <NA> Lina <NA> <NA>\n"
    with pytest.raises(SpeechnerError, match="--speakers"):
        written("rttm", result())


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (["speaker2 = Marc Le Goff"], ["speaker1", "Marc Le Goff", "Marc Le Goff", "speaker1"]),
        (["speaker1=speaker2", "speaker2=speaker1"], ["speaker2", "speaker1", "speaker1", "speaker2"]),
        (["speaker2=speaker1"], ["speaker1"] * 4),
    ],
)
def test_speakers_are_renamed_swapped_and_merged(cli, pairs, expected, tmp_path):
    write_results([interview()], tmp_path / "a.jsonl")
    options = [part for pair in pairs for part in ("--rename-speaker", pair)]
    cli("convert", tmp_path / "a.jsonl", *options, "--output", tmp_path / "b.jsonl")
    (line,) = read_manifest(tmp_path / "b.jsonl")
    assert [entity.speaker for entity in line.entities] == expected
    assert (line.tagged, line.entities[1].value) == (interview().tagged, "97.5")


@pytest.mark.parametrize(
    ("pairs", "message"),
    [(["Anne=B"], "'speaker1', 'speaker2'"), (["speaker1="], "OLD=NEW"), (["a=b", "a=c"], "two names")],
)
def test_a_wrong_renaming_is_refused(cli, pairs, message, tmp_path):
    write_results([interview()], tmp_path / "a.jsonl")
    options = [part for pair in pairs for part in ("--rename-speaker", pair)]
    assert message in cli("convert", tmp_path / "a.jsonl", *options, status=2).stderr


def test_renaming_reaches_the_line_and_its_nbest_list():
    line = conversation(("Zoe\u0308", 0, "oui"))
    line = replace(line, speaker="Zoe\u0308").with_nbest([Hypothesis(line.transcript, 0.0, 1.0)])
    (renamed,) = rename_speakers([line], {"Zoë": "Anne"})
    assert (speakers_of([renamed]), renamed.nbest[0].transcript.words[0].speaker) == (["Anne"], "Anne")

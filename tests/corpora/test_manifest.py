import json
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from trees import transcripts

from speechner import SpeechnerError, read_manifest, write_manifest
from speechner.corpora.manifest import Utterance, parse_manifest

LINE = {
    "id": "u1",
    "audio_filepath": "clips/é.wav",
    "offset": 3.0,
    "duration": 1.9,
    "text": "près d'Orléans, à l'été",
    "tagged": "près d' <loc.adm.town> Orléans </loc.adm.town> , à l'été",
}


def written(tmp_path, *records):
    path = tmp_path / "manifest.jsonl"
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    return path


def test_a_line_keeps_its_spacing_and_finds_its_audio(tmp_path):
    (line,) = read_manifest(written(tmp_path, LINE))
    assert (line.text, line.tagged, line.audio) == (LINE["text"], LINE["tagged"], tmp_path / "clips/é.wav")
    assert [(entity.label, entity.text, entity.span) for entity in line.entities] == [
        ("loc.adm.town", "Orléans", (2, 3))
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("\n\n" + text.strip()).encode(),
        lambda text: text.replace("près d", "près\u00a0d").encode(),
        lambda text: text.replace("Orléans", unicodedata.normalize("NFD", "Orléans")).encode(),
    ],
    ids=["bom", "utf-16", "latin-1", "crlf", "blank lines", "no-break space", "nfd"],
)
def test_a_file_as_users_save_it_reads_like_the_clean_one(tmp_path, save):
    path = written(tmp_path, LINE)
    clean = read_manifest(path)
    path.write_bytes(save(path.read_text("utf-8")))
    assert read_manifest(path) == clean


def test_nemo_lines_are_named_by_their_audio(tmp_path):
    files = [("a/x.wav", 0), ("b/x.wav", 0), ("y.wav", 0), ("y.wav", 2.5)]
    lines = [
        {"audio_filepath": name, "offset": offset, "duration": 1, "text": "oui"} for name, offset in files
    ]
    assert [line.id for line in read_manifest(written(tmp_path, *lines))] == [
        "a/x.wav",
        "b/x.wav",
        "y",
        "y@2.500",
    ]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"tagged": "<pers.ind> Lina"}, "<pers.ind> is never closed"),
        ({"id": "u1", "text": "x"}, "the id 'u1' is already on line 1"),
        ({"text": "x", "duration": "1,5"}, '"duration" must be a number'),
        ({"text": "x", "offset": -1}, '"offset" must be a number'),
        ({"text": ["x"]}, '"text" must be a string'),
        ({"sentence": "x"}, 'no "text" or "tagged"'),
        ({"text": "x", "words": ["x"]}, '"words" must be a list of objects'),
        ([1], "expected a JSON object"),
    ],
)
def test_a_faulty_line_is_named(tmp_path, record, message):
    with pytest.raises(SpeechnerError, match=f"manifest.jsonl, line 2: {message}"):
        read_manifest(written(tmp_path, LINE, record))


def test_text_that_disagrees_with_tagged_is_reported(tmp_path, caplog):
    (line,) = read_manifest(written(tmp_path, LINE | {"text": "près de Tours"}))
    assert "Orléans" in line.text
    assert "line 1" in caplog.text and "different words" in caplog.text


def test_an_invisible_mark_after_a_name_is_no_disagreement(tmp_path, caplog):
    record = {"text": "Léa\u200f, d'Agen", "tagged": "<pers> Léa\u200f </pers> , d' <loc> Agen </loc>"}
    (line,) = read_manifest(written(tmp_path, record))
    assert (line.text, caplog.text) == ("Léa, d'Agen", "")


def test_a_corrected_result_keeps_its_times(tmp_path):
    words = [{"word": word, "start": at, "end": at + 1} for at, word in enumerate(["à", "Brett", "hier"])]
    (line,) = read_manifest(
        written(tmp_path, {"tagged": "à <loc.adm.town> Brest </loc.adm.town> hier", "words": words})
    )
    assert [(word.text, word.start) for word in line.words] == [("à", 0), ("Brest", 1), ("hier", 2)]


def test_a_manifest_written_elsewhere_points_at_the_same_audio(tmp_path):
    lines = read_manifest(written(tmp_path, LINE | {"topic": "météo"}))
    write_manifest(tmp_path / "out" / "copy.jsonl", lines)
    (copy,) = read_manifest(tmp_path / "out" / "copy.jsonl")
    assert (copy.audio.resolve(), copy.extra, copy.offset) == (lines[0].audio, {"topic": "météo"}, 3.0)


@given(transcript=transcripts(vocabulary=("la", "été", "<", "\\")))
def test_a_result_round_trips_with_its_times(tmp_path_factory, transcript):
    words = tuple(
        replace(word, start=at, end=at + 0.5, confidence=0.25) for at, word in enumerate(transcript.words)
    )
    line = Utterance(
        "u", replace(transcript, words=words, language="fr", unannotated=frozenset({"func"}), repairs=2)
    )
    assert parse_manifest(json.dumps(line.to_dict()), "", tmp_path_factory.getbasetemp()) == [line]

"""Speakers from the command line. The words come from a CTM file, so no recogniser has to hear them."""

import json

import numpy as np
import pytest
from speech import write_wav
from voices import said

from speechner.audio.reading import SAMPLE_RATE
from speechner.corpora.rttm import read_rttm

TURNS = [
    ("fr+f4", "Bonjour, je m'appelle Lina Morvan et nous avons repris la ferme de mes parents."),
    ("fr", "Et combien de personnes travaillaient avec vous pendant les moissons ?"),
]


@pytest.fixture(scope="module")
def interview(tmp_path_factory):
    """The arguments that decode it."""
    folder, sounds, lines = tmp_path_factory.mktemp("interview"), [], []
    for voice, text in TURNS:
        samples, transcript = said(text, voice)
        words = transcript.shifted(sum(map(len, sounds)) / SAMPLE_RATE).words
        lines += (f"talk 1 {word.start:.2f} {word.end - word.start:.2f} {word.text}\n" for word in words)
        sounds.append(samples)
    (folder / "talk.ctm").write_text("".join(lines), encoding="utf-8")
    audio = write_wav(folder / "talk.wav", np.concatenate(sounds))
    return "decode", audio, "--asr", folder / "talk.ctm", "--language", "fr"


def speakers_taken_from(result):
    entities = list(result["entities"])
    for entity in entities:
        entity.pop("speaker")
        entities += entity["children"]
    return [word.pop("speaker") for word in result["words"]]


def test_speakers_only_add_to_a_result_and_come_back_from_its_rttm(cli, interview, tmp_path):
    cli(*interview, "--speakers", "2", "--output", tmp_path / "talk.jsonl")
    cli("convert", tmp_path / "talk.jsonl", "--output", tmp_path / "talk.rttm")
    assert [turn.speaker for turn in read_rttm(tmp_path / "talk.rttm")["talk"]] == ["speaker1", "speaker2"]

    found = json.loads((tmp_path / "talk.jsonl").read_text(encoding="utf-8"))
    given = json.loads(cli(*interview, "--speakers", tmp_path / "talk.rttm", "--format", "json").stdout)
    assert speakers_taken_from(given) == speakers_taken_from(found)

    (suggestion,) = given.pop("suggested_names")
    assert (suggestion["speaker"], suggestion["name"]) == ("speaker1", "Lina Morvan")
    assert given == json.loads(cli(*interview, "--format", "json").stdout)

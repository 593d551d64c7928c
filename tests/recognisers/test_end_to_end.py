"""The shipped end-to-end model, on a scripted Parakeet and on the real one."""

import json
import logging
import subprocess
import sys

import numpy as np
import pytest
from scripted_parakeet import ScriptedNetwork, write_scripted
from speech import silence, speak, write_wav

import speechner
from speechner.audio.reading import SAMPLE_RATE
from speechner.storage.model_folder import END_TO_END

pytest.importorskip("kenlm")


@pytest.fixture(scope="module")
def decode(tmp_path_factory):
    """Decode with the shipped head and search, as if Parakeet had hesitated between two texts."""
    folder, clip = write_scripted(tmp_path_factory.mktemp("scripted")), speak("La mairie ouvre demain matin.")

    def decode(best, second=None, gap=1.0, samples=clip, **options):
        system = speechner.load("end-to-end", **options)
        front_end = system.recogniser.acoustic.front_end
        front_end._network = ScriptedNetwork(folder, best, second or best, gap)
        condense = front_end.condense
        front_end.condense = lambda sounds: condense(np.zeros((len(sounds), 640)))
        return system.decode(samples, SAMPLE_RATE)

    return decode


def found(result):
    return [(entity.label, entity.text) for entity in result.entities]


def test_the_package_holds_at_most_30_megabytes_of_it():
    assert sum(path.stat().st_size for path in END_TO_END.rglob("*") if path.is_file()) <= 30e6


def test_a_long_recording_gives_written_words_and_timed_trees_in_every_part(decode):
    clip = speak("Madame Claire Vasseur habite à Marseille.")
    result = decode(
        "Madame Claire Vasseur habite à Marseille.", samples=np.concatenate([clip, silence(3)] * 30)
    )
    repeats = result.text.count("Madame Claire Vasseur habite à Marseille.")
    assert repeats >= 6
    assert found(result) == [("pers.ind", "Madame Claire Vasseur"), ("loc.adm.town", "Marseille")] * repeats
    times = [time for entity in result.entities for time in (entity.start, entity.end)]
    assert times == sorted(times) and 100 < times[-1] <= result.duration
    assert all(0.5 < entity.confidence <= 1 for entity in result.entities)


def test_the_language_model_picks_another_likely_piece_and_the_list_keeps_both(decode):
    result = decode("Il habite à Parus.", "Il habite à Paris.", gap=0.2, nbest=10)
    assert (result.text, found(result)) == ("Il habite à Paris.", [("loc.adm.town", "Paris")])
    assert result.nbest[0].transcript.text == result.text
    assert "Il habite à Parus." in [item.transcript.text for item in result.nbest]


def test_a_listed_name_is_spelled_as_listed_and_never_replaced(decode):
    result = decode("Voici Simon T_ivol__.", "Voici Simon Thivolle.", hints=["Simon Thivolle"])
    assert found(result) == [("pers.ind", "Simon Thivolle")]
    assert (
        decode("Il habite à Parus.", "Il habite à Paris.", 0.2, hints=["Parus"]).text == "Il habite à Parus."
    )


def test_speech_in_another_language_gets_a_warning(decode, logged):
    decode("P I T T S B U R G H")
    assert not logged(logging.WARNING)
    decode("She would rather walk through the whole town with them")
    assert "trained for fr only" in logged(logging.WARNING)[0]


def test_the_demo_clip_is_decoded_with_neither_torch_nor_a_text_encoder(request):
    clip = request.config.rootpath / "examples/demo.ogg"
    command = [sys.executable, "-X", "importtime", "-m", "speechner", "decode", clip, "--model", "end-to-end"]
    run = subprocess.run([*command, "--device", "cpu", "--format", "json"], capture_output=True, text=True)
    result = json.loads(run.stdout)
    assert ("loc.adm.town", "Marseille") in [(item["label"], item["text"]) for item in result["entities"]]
    assert (result["language"], result["recogniser"]) == ("fr", "nvidia/parakeet-tdt-0.6b-v3")
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert not loaded & {"torch", "speechner.tagging.transformer.tagger"}


def test_what_it_needs_and_what_it_cannot_do_are_said(cli, tmp_path, monkeypatch):
    command = ["decode", write_wav(tmp_path / "a.wav", silence(1)), "--model", "end-to-end"]
    assert "only the tree search" in cli(*command, "--search", "pyctcdecode", status=2).stderr
    assert "no tagger for text" in cli("tag", "--model", "end-to-end", stdin="à Brest", status=2).stderr
    assert json.loads(cli(*command, "--format", "json").stdout)["text"] == ""
    monkeypatch.setitem(sys.modules, "kenlm", None)
    assert "[lm] extra" in cli(*command, status=1).stderr


def test_it_can_be_trained_further_on_clips_and_text_and_then_keeps_the_users_labels(
    cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write_wav(tmp_path / "a.wav", speak("Il pleut sur Brest."))
    clip = {"audio_filepath": "a.wav", "tagged": "il pleut sur <ville> brest </ville>"}
    lines = [clip | {"id": str(rank)} for rank in range(5)] + [clip | {"audio_filepath": "absent.wav"}]
    lines.append({"tagged": "Il neige à <ville> Lille </ville>.", "weight": 3})
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "dev.jsonl").write_text(json.dumps(clip))
    cli("lm", "train.jsonl", "--output", "lm.arpa")
    options = ["--dev", "dev.jsonl", "--lm", "lm.arpa", "--set", "training.epochs=1", "--jobs", 1]
    run = cli("train", "acoustic", "train.jsonl", "--init", "end-to-end", "--output", "own", *options)
    assert "absent" in run.stderr and "1 labels on 5 clips and 1 lines of text" in run.stderr
    # The user's own folder of that name comes before the shipped one.
    (tmp_path / "own").rename(tmp_path / "end-to-end")
    assert speechner.load("end-to-end").recogniser.acoustic.units.labels == ("ville",)

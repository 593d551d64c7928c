"""Filling an archive. Here a recording is a text file, which the recogniser reads out."""

import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
from results import result

from speechner.archive.indexing import Decoding, index_inputs, pending_audio, prune
from speechner.archive.store import Archive
from speechner.corpora.manifest import write_manifest
from speechner.errors import SpeechnerError


class Reader:
    def __init__(self, stop_at=None):
        self.heard, self._stop_at = [], stop_at

    def __call__(self, lines):
        for line in lines:
            if line.id == self._stop_at:
                raise KeyboardInterrupt
            self.heard.append(line.id)
            text = line.audio.read_text()
            read = result(text, offset=line.offset)
            done = replace(line, transcript=read.transcript, duration=line.duration or read.duration)
            yield done if text else SpeechnerError(f"{line.audio}: empty")


def index(path, *inputs, shard=(1, 1), **options):
    """Gives the ids that were decoded."""
    reader = Reader()
    report = index_inputs(Archive(path, create=True), inputs, Decoding(reader, **options), shard)
    assert not report.failures
    return reader.heard


def texts(path):
    return {line.id: line.text for line in Archive(path).results()}


def correct(path, name, text):
    archive = Archive(path)
    archive.save(name, result(text).transcript, archive.get(name).revision)


def write_lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def audio(tmp_path):
    (folder := tmp_path / "home" / "audio").mkdir(parents=True)
    for name in "abc":
        (folder / f"{name}.wav").write_text(f"le texte {name} est ici")
    return folder


@pytest.fixture
def path(audio):
    return audio.parent / "archive.db"


def test_only_new_and_changed_audio_is_decoded(audio, path):
    assert index(path, audio, audio / "a.wav") == ["a", "b", "c"]
    assert index(path, audio) == []
    (audio / "b.wav").write_text("le texte B est tout autre")
    (audio / "d.wav").write_text("nouveau")
    assert [line.id for line in pending_audio(Archive(path), [audio])] == index(path, audio) == ["b", "d"]
    assert texts(path)["b"] == "le texte B est tout autre" and len(texts(path)) == 4


def test_nothing_is_decoded_again_after_a_copy_or_a_rename(audio, path, tmp_path):
    index(path, audio)
    copy = shutil.copytree(audio.parent, tmp_path / "copy", copy_function=shutil.copyfile)
    shutil.rmtree(audio.parent)
    assert Archive(copy / path.name).listing("a").audio == copy / "audio" / "a.wav"
    assert index(copy / path.name, copy / "audio") == []
    (copy / "audio" / "a.wav").rename(copy / "renamed.wav")
    assert index(copy / path.name, copy) == []
    assert Archive(copy / path.name).listing("a").audio == copy / "renamed.wav"


def test_files_of_one_name_in_two_runs_are_both_kept(audio, path):
    index(path, audio / "a.wav")
    (audio / "more").mkdir()
    (audio / "more" / "a.wav").write_text("un autre")
    index(path, audio / "more")
    assert texts(path) == {"a": "le texte a est ici", "a#2": "un autre"}


def test_a_run_that_was_stopped_keeps_what_it_reported_and_goes_on(audio, path, logged):
    with pytest.raises(KeyboardInterrupt):
        index_inputs(Archive(path, create=True), [audio], Decoding(Reader(stop_at="c")))
    assert logged(20)[1:] == ["saved a (1 of 3)", "saved b (2 of 3)"] and list(texts(path)) == ["a", "b"]
    assert index(path, audio) == ["c"]


def test_a_run_that_was_killed_keeps_what_it_reported_and_goes_on(audio, path):
    code = """if True:
        import dataclasses, logging, os, pathlib, sys
        from speechner.annotation.tokens import from_text
        from speechner.archive import indexing, store

        def decode(lines):
            for line in lines[:2]:
                yield dataclasses.replace(line, transcript=from_text(line.audio.read_text()))
            os.kill(os.getpid(), 9)

        logging.basicConfig(level=logging.INFO)
        archive = store.Archive(sys.argv[1], create=True)
        indexing.index_inputs(archive, [pathlib.Path(sys.argv[2])], indexing.Decoding(decode))
    """
    run = subprocess.run([sys.executable, "-c", code, path, audio], capture_output=True, text=True)
    assert run.returncode == -signal.SIGKILL and "saved b (2 of 3)" in run.stderr
    assert list(texts(path)) == ["a", "b"] and index(path, audio) == ["c"]


def test_a_failure_spares_the_others_and_the_earlier_result(audio, path):
    index(path, audio / "b.wav")
    (audio / "b.wav").write_text("")
    (broken := audio.parent / "broken.jsonl").write_text("{")
    report = index_inputs(Archive(path), [broken, audio / "absent.wav", audio], Decoding(Reader()))
    assert len(report.failures) == 3 and texts(path)["b"] == "le texte b est ici" and len(texts(path)) == 3


def test_other_options_decode_again_only_when_asked_and_keep_corrections(audio, path, logged):
    index(path, audio)
    correct(path, "a", "le texte A1 est ici")
    assert index(path, audio, settings="better") == [] and "--again" in logged()[0]
    assert index(path, audio, settings="better", again=True) == ["a", "b", "c"]
    assert index(path, audio, settings="better", again=True) == []
    (audio / "a.wav").write_text("le texte a est ici et continue")
    index(path, audio, settings="better")
    assert texts(path)["a"] == "le texte A1 est ici et continue"


def test_each_channel_is_a_recording(audio, path):
    for channel in (1, 2, 1):
        index(path, audio / "a.wav", choices={"channel": channel})
    assert list(texts(path)) == ["a", "a#2"]


def test_results_are_taken_as_they_are_until_their_audio_changes(audio, path):
    results = audio.parent / "results.jsonl"
    write_manifest(results, [result("déjà fait", "x", audio / "a.wav"), result("", "y", audio / "b.wav")])
    assert index(path, audio, results) == ["c"]
    assert texts(path)["x"] == "déjà fait" and index(path, audio) == []
    (audio / "a.wav").write_text("refait")
    assert index(path, audio) == ["a"]
    index(path, results)
    assert texts(path)["x"] == "refait"


def test_the_lines_of_one_recording_are_joined_even_from_several_manifests(audio, path):
    def line(offset, speaker, tagged):
        place = {"audio_filepath": "audio/a.wav", "offset": offset, "duration": 2}
        return place | {"speaker": speaker, "tagged": tagged}

    first = write_lines(
        path.with_name("1.jsonl"), line(20, "Luc", "à <loc> Brest </loc>"), line(0, "Léa", "un")
    )
    index(path, first)
    index(path, write_lines(path.with_name("2.jsonl"), line(10, "Léa", "deux")), first)
    assert texts(path) == {"a": "un deux à Brest"}
    (hit,) = Archive(path).search("Brest")
    assert (hit.speaker, hit.start, hit.end, hit.excerpt.words[-1].guessed) == ("Luc", 21, 22, True)


def test_the_segments_of_a_manifest_are_decoded_once(audio, path):
    lines = [{"audio_filepath": "audio/a.wav", "offset": offset, "duration": 5} for offset in (0, 10, 20)]
    assert len(index(path, write_lines(path.with_name("m.jsonl"), *lines[:2]))) == 2
    assert index(path, write_lines(path.with_name("m.jsonl"), *lines)) == ["a@20.000"]
    assert texts(path) == {"a": " ".join(["le texte a est ici"] * 3)}


def test_texts_of_one_id_in_two_files_are_both_kept(path):
    first, second = (
        write_lines(path.with_name(f"{text}.jsonl"), {"tagged": text}) for text in ("un", "deux")
    )
    index(path, first, second, shutil.copy(first, path.with_name("copy.jsonl")))
    index(path, write_lines(first, {"tagged": "trois"}))
    assert texts(path) == {"1": "trois", "1#2": "deux"}


def test_shards_merge_with_their_corrections(audio, path, tmp_path):
    shards = [tmp_path / "shards" / f"{rank}.db" for rank in (1, 2)]
    assert [index(it, audio, shard=(rank, 2)) for rank, it in enumerate(shards, 1)] == [["a", "c"], ["b"]]
    correct(shards[0], "a", "Le texte a est ici")
    assert index(path, tmp_path / "shards", audio) == []
    correct(path, "a", "Le texte A est ici")
    correct(shards[0], "a", "Le texte à est là")
    index(path, *shards)
    assert texts(path) == {"a": "Le texte A est là", "b": "le texte b est ici", "c": "le texte c est ici"}
    revision = Archive(path).get("a").revision
    index(path, *shards, path)
    assert Archive(path).get("a").revision == revision and Archive(path).listing("b").audio == audio / "b.wav"


def test_an_old_shard_does_not_replace_a_newer_result(audio, path, tmp_path):
    index(tmp_path / "old.db", audio)
    index(path, tmp_path / "old.db")
    (audio / "a.wav").write_text("plus récent")
    index(path, audio)
    assert index(path, tmp_path / "old.db", audio) == [] and texts(path)["a"] == "plus récent"


def test_pruning_spares_corrections_and_an_archive_whose_disk_is_away(audio, path):
    index(path, audio)
    correct(path, "a", "corrigé")
    for name in "ab":
        (audio / f"{name}.wav").unlink()
    assert prune(Archive(path)) == 1 and list(texts(path)) == ["a", "c"]
    shutil.rmtree(audio)
    with pytest.raises(SpeechnerError, match="none is removed"):
        prune(Archive(path))

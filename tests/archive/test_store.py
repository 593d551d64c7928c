"""The archive file: what it keeps, what it refuses, and corrections."""

import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from results import MAYOR, result

from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.archive import history
from speechner.archive.corrections import carried_over
from speechner.archive.database import FORMAT_VERSION
from speechner.archive.store import Archive, ConflictError, UnknownRecordingError
from speechner.errors import SpeechnerError


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "a.db", create=True)


def respelled(transcript, old, new):
    words = tuple(replace(word, text=new) if word.text == old else word for word in transcript.words)
    return replace(transcript, words=words)


def correct(archive, name, old, new):
    entry = archive.get(name)
    return archive.save(name, respelled(entry.result.transcript, old, new), entry.revision)


def test_a_result_comes_back_whole(archive, tmp_path):
    words = (
        Word("two words", 0.0, 1.25, 0.5, speaker="Léa", guessed=True, within=(0.0, 2.0)),
        Word("<b>", glued=True, word_class="B-x"),
    )
    entity = Entity("amount", 0, 2, (Entity("val", 0, 1),), 0.75, "2", "EUR")
    transcript = Transcript(words, (entity,), "fr-CA", frozenset({"pers"}), 1)
    line = replace(result(), transcript=transcript, audio=tmp_path / "é \udce9.wav", partial=True)
    line = replace(line, extra={"show": "Matin"}, recogniser="tiny")
    archive.add(line)
    assert Archive(archive.path).get("u1").result == line
    assert (archive.speakers(), archive.labels()) == (["Léa"], ["amount"])


def test_recordings_are_listed_by_page_and_get_distinct_ids(archive, tmp_path):
    for folder in "abc":
        archive.add(result(name="Été", audio=tmp_path / folder / "Été.wav"))
    assert [item.id for item in archive.recordings(1, 5, containing="ete")] == ["Été#2", "Été"]
    assert archive.recordings(containing="%") == [] and archive.totals().recordings == 3


def test_a_save_needs_the_current_revision_and_can_be_undone(archive):
    archive.add(result())
    first = archive.get("u1")
    saved = correct(archive, "u1", "Morvan", "Kerbrat")
    with pytest.raises(ConflictError) as conflict:
        archive.save("u1", first.result.transcript, first.revision)
    assert conflict.value.revision == saved.revision and list(archive.corrected()) == [saved.result]
    assert archive.search("Kerbrat") and not archive.search("Morvan")
    undone = archive.undo("u1", saved.revision)
    assert (undone.result, undone.corrected, undone.can_undo) == (first.result, False, False)
    assert undone.revision > saved.revision and archive.search("Morvan") and not archive.search("Kerbrat")
    with pytest.raises(SpeechnerError, match="nothing to undo"):
        archive.undo("u1", undone.revision)
    assert archive.redo("u1", undone.revision).result == saved.result


def test_old_steps_are_forgotten_but_not_the_decoded_version(archive, monkeypatch):
    monkeypatch.setattr(history, "MAX_UNDO", 2)
    archive.add(result("v0"))
    for step in range(5):
        entry = correct(archive, "u1", f"v{step}", f"v{step + 1}")
    texts = []
    while entry.can_undo:
        entry = archive.undo("u1", entry.revision)
        texts.append(entry.result.text)
    assert texts == ["v4", "v3", "v0"]


def test_of_threads_that_save_one_revision_only_one_succeeds(archive):
    revision = archive.add(result()).revision

    def save(rank):
        try:
            return archive.save("u1", result(f"texte {rank}").transcript, revision).result.text
        except ConflictError:
            return None

    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(save, range(4)))
    assert archive.get("u1").result.text == winner


def test_removing_a_recording_leaves_nothing_in_the_index(archive):
    archive.add(result())
    correct(archive, "u1", "Morvan", "Kerbrat")
    archive.remove("u1")
    with pytest.raises(UnknownRecordingError):
        archive.get("u1")
    with archive.transaction("write") as database:
        for table in ("versions", "passages", "names", "name_sounds", "sounds", "subjects", "mentions"):
            assert not database.execute(f"SELECT * FROM {table}").fetchall(), table
        for index in ("passage_index", "name_index"):
            assert not database.execute(f"SELECT rowid FROM {index} WHERE {index} MATCH 'lina'").fetchall()


def test_other_files_and_newer_archives_are_refused_unchanged(archive, tmp_path):
    (tmp_path / "notes.db").write_text("my notes")
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE recordings (x)")
    with closing(sqlite3.connect(archive.path)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name, message in (
        ("notes.db", "not a speechner"),
        ("other.db", "not a speechner"),
        ("a.db", "upgrade"),
    ):
        with pytest.raises(SpeechnerError, match=message):
            Archive(tmp_path / name, create=True)
    with pytest.raises(SpeechnerError, match="no such archive"):
        Archive(tmp_path / "absent.db")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_archive_that_was_cut_short_is_named_as_damaged(archive):
    archive.add(result())
    archive.path.write_bytes(archive.path.read_bytes()[:9000])
    with pytest.raises(SpeechnerError, match="damaged"):
        Archive(archive.path).search("Lina")


def test_a_kill_in_the_middle_of_a_write_loses_nothing_saved(archive):
    archive.add(result())
    saved, before = correct(archive, "u1", "Morvan", "Kerbrat"), archive.path.read_bytes()
    code = """if True:
        import os, sys, speechner.archive.store
        with speechner.archive.store.Archive(sys.argv[1]).transaction("write") as database:
            database.execute("PRAGMA cache_size = 1")
            database.execute("UPDATE versions SET lines = zeroblob(500000)")
            os.kill(os.getpid(), 9)
    """
    assert subprocess.run([sys.executable, "-c", code, archive.path]).returncode == -signal.SIGKILL
    assert archive.path.read_bytes() != before
    assert Archive(archive.path).get("u1") == saved


def test_corrections_outlive_a_new_decoding_which_improves_the_rest(archive, tmp_path):
    audio = tmp_path / "a.wav"
    archive.add(
        result("ici <pers.ind> Lina Morvent </pers.ind> qui parle depuis Brest se matin", audio=audio)
    )
    fixed = result("ici <pers.ind> Lina Morvan </pers.ind> qui parle depuis <loc> Brest </loc> se matin")
    archive.save("u1", fixed.transcript, 1)
    archive.add(
        result("ici <org> Lina Mort vent </org> qui parle depuis Brest <time> ce matin </time>", audio=audio)
    )
    entry = archive.get("u1")
    assert entry.corrected and entry.result.tagged == (
        "ici <pers.ind> Lina Morvan </pers.ind> qui parle depuis <loc> Brest </loc> <time> ce matin </time>"
    )


def voiced(tagged, speakers):
    transcript = result(tagged).transcript
    words = (replace(word, speaker=name) for word, name in zip(transcript.words, speakers, strict=True))
    return replace(transcript, words=tuple(words))


def test_a_speakers_name_follows_the_voice_when_speakers_are_numbered_otherwise():
    base, named = voiced("a b c d", "1122"), voiced("a b c d", ["Léa", "Léa", "2", "2"])
    merged = carried_over(base, named, voiced("a x b c d", "22211")).transcript
    assert [word.speaker for word in merged.words] == ["Léa", "Léa", "Léa", "1", "1"]


def test_corrections_move_with_audio_that_was_edited_and_are_not_put_into_other_audio():
    base = result(MAYOR).transcript
    corrected = respelled(base, "Morvan", "Kerbrat")
    longer = result("un deux trois " + MAYOR).transcript
    merged = carried_over(base, corrected, longer, same_audio=False)
    assert merged.transcript.tokens == respelled(longer, "Morvan", "Kerbrat").tokens and not merged.lost
    assert [word.start for word in merged.transcript.words] == pytest.approx(
        [it.start for it in longer.words]
    )
    other = result("tout autre chose dans ce fichier qui a bien changé").transcript
    assert carried_over(base, corrected, other, same_audio=False) == (other, 1)


PIECES = st.lists(st.sampled_from(["a", "b", "c", "<x> a b </x>", "<y> c <z> a </z> </y>"]), max_size=8)
TRANSCRIPTS = PIECES.map(lambda pieces: result(" ".join(pieces)).transcript)


@given(TRANSCRIPTS, TRANSCRIPTS)
def test_a_merge_takes_the_one_side_that_changed(base, other):
    assert carried_over(base, base, other).transcript == other
    assert carried_over(base, other, base).transcript == other

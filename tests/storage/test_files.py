import io
import json
import tarfile

import pytest

from speechner import SpeechnerError, load
from speechner.storage.archives import fetch_archive
from speechner.storage.model_folder import read_description, writing_model


def archive(path, members):
    with tarfile.open(path, "w:gz") as file:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            file.addfile(member, io.BytesIO(data))
    return path


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_an_archive_is_fetched_once(tmp_path, cache):
    source = archive(tmp_path / "a.tar.gz", {"top/a.txt": b"oui"})
    fetch_archive("a", source.as_uri())
    source.unlink()
    assert (fetch_archive("a", source.as_uri()) / "top/a.txt").read_bytes() == b"oui"


def test_a_download_cut_short_leaves_no_cache(tmp_path, cache):
    source = archive(tmp_path / "a.tar.gz", {"a.txt": bytes(range(256)) * 999})
    whole = source.read_bytes()
    source.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(SpeechnerError, match=r"cannot fetch a .*--corpus"):
        fetch_archive("a", source.as_uri())
    source.write_bytes(whole)
    assert (fetch_archive("a", source.as_uri()) / "a.txt").stat().st_size == 256 * 999


def test_a_member_outside_its_folder_is_never_written(tmp_path, cache):
    with pytest.raises(SpeechnerError, match="cannot fetch"):
        fetch_archive("a", archive(tmp_path / "a.tar.gz", {"../escaped": b"x"}).as_uri())
    assert not list(tmp_path.rglob("escaped"))


def test_a_failed_save_leaves_the_earlier_model(tmp_path):
    with writing_model(tmp_path / "model", "first"):
        pass
    with pytest.raises(KeyboardInterrupt), writing_model(tmp_path / "model", "second"):
        raise KeyboardInterrupt
    assert read_description(tmp_path / "model")["kind"] == "first"
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_model_is_never_saved_over_other_files(tmp_path):
    (tmp_path / "thesis.txt").write_text("précieux")
    with pytest.raises(SpeechnerError, match="not a model folder"), writing_model(tmp_path, "any"):
        pass
    assert (tmp_path / "thesis.txt").exists()


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"kind": "ctc", "format_version": 99}, "format version 99"),
        ({"kind": "transformer", "format_version": 1}, "damaged or incomplete"),
        ({"kind": "teapot", "format_version": 1}, "kind 'teapot'"),
        ([], "does not describe"),
    ],
)
def test_a_folder_that_cannot_be_opened_says_why(tmp_path, description, message):
    (tmp_path / "model.json").write_text(json.dumps(description))
    with pytest.raises(SpeechnerError, match=message):
        load(tmp_path)

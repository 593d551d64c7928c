"""Fetching and caching, against a mock of the hub."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import huggingface_hub
import pytest

from speechner.errors import SpeechnerError, UsageError
from speechner.recognisers.whisper.recogniser import WhisperRecogniser
from speechner.storage.pretrained import cached_folder, fetch

FILES = ["config.json", "tokenizer.json", "model.safetensors", "pytorch_model.bin", "onnx/config.json"]


class Hub:
    def __init__(self, folder):
        self.folder = folder
        self.failing = set()

    def model_info(self, repo, **options):
        if "listing" in self.failing:
            raise ConnectionError
        return SimpleNamespace(sha="0" * 40, siblings=[SimpleNamespace(rfilename=name) for name in FILES])

    def hf_hub_download(self, repo, name, **options):
        if name in self.failing:
            raise ConnectionResetError
        self.folder.mkdir(exist_ok=True)
        (self.folder / name).write_text("{}")
        return str(self.folder / name)

    def try_to_load_from_cache(self, repo, name):
        return str(self.folder / name) if (self.folder / name).exists() else None


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path / "hub")
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    for function in ("model_info", "hf_hub_download", "try_to_load_from_cache"):
        monkeypatch.setattr(huggingface_hub, function, getattr(hub, function))
    return hub


def test_only_needed_files_are_fetched_and_only_once(hub):
    folder = fetch("some/model")
    assert {path.name for path in folder.iterdir()} == set(FILES[:3])
    hub.failing = {"listing", *FILES}
    assert fetch("some/model") == fetch(str(folder)) == folder


@pytest.mark.parametrize("failing", ["listing", "model.safetensors"])
def test_no_network_or_a_cut_download_says_what_to_fetch(hub, failing):
    hub.failing = {failing}
    for _ in range(2):
        with pytest.raises(SpeechnerError, match=r"^openai/whisper-base [^\n]*`speechner download`[^\n]*$"):
            WhisperRecogniser("base").prepare()
    hub.failing = set()
    assert (fetch("openai/whisper-base") / "model.safetensors").is_file()


def test_a_model_fetched_by_another_tool_works_offline(hub):
    for name in FILES[:3]:
        hub.hf_hub_download("some/model", name)
    hub.failing = {"listing", *FILES}
    assert fetch("some/model") == hub.folder


def test_a_deleted_file_is_fetched_again(hub):
    (fetch("some/model") / "model.safetensors").unlink()
    assert (fetch("some/model") / "model.safetensors").is_file()


def test_a_half_built_folder_is_never_used(hub):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_folder("model", interrupted)
    folder = cached_folder("model", lambda folder: (folder / "whole").touch())
    assert [path.name for path in cached_folder("model", interrupted).iterdir()] == ["whole"]
    assert folder.name == "model"


def test_two_callers_at_once_build_once(hub):
    builds = []
    together = threading.Barrier(2)

    def call(_):
        together.wait()
        return cached_folder("model", builds.append)

    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(call, range(2)))) == len(builds) == 1


def test_a_wrong_model_is_refused(hub, tmp_path):
    with pytest.raises(UsageError, match="large-v3-turbo"):
        WhisperRecogniser("huge")
    with pytest.raises(SpeechnerError, match="no Whisper weights"):
        WhisperRecogniser(str(tmp_path)).prepare()

"""Downloads, with the real Hugging Face client against a mock hub on this machine."""

import hashlib
import json
import logging
import tarfile
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub.constants
import pytest

from speechner.errors import SpeechnerError
from speechner.storage.archives import fetch_archive
from speechner.storage.pretrained import fetch, is_fetched

SETTINGS = ["config.json", "generation_config.json", "processor_config.json", "tokenizer.json"]
FILES = {name: name.encode() for name in SETTINGS} | {"model.safetensors": bytes(25_000_000), "x.nemo": b"x"}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        is_listing = self.path.startswith("/api/")
        if is_listing:
            siblings = [{"rfilename": name} for name in FILES]
            body = json.dumps({"id": "some/model", "siblings": siblings}).encode()
        else:
            body = FILES[self.path.rpartition("/")[2]]
        status, headers = self.server.refusals.get("listing" if is_listing else "files", (200, {}))
        body = body if status == 200 else b""
        self.send_response(status)
        etag = hashlib.sha1(self.path.encode()).hexdigest()
        for name, value in {
            "X-Repo-Commit": "0" * 40,
            "ETag": etag,
            "Content-Length": len(body),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.refusals = {}
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub, "model_info", huggingface_hub.HfApi(address).model_info)
    download = partial(huggingface_hub.hf_hub_download, endpoint=address)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr("speechner.storage.hub._ANSWER_SECONDS", 600)
    yield server
    server.shutdown()
    server.server_close()


def test_a_download_states_its_size_and_the_time_left(hub, logged):
    assert not is_fetched("some/model")
    folder = fetch("some/model")
    assert sorted(path.name for path in folder.iterdir()) == sorted([*SETTINGS, "model.safetensors"])
    first, *progress = logged(logging.INFO)
    assert first.startswith("Downloading some/model (25 MB)")
    assert progress and all("% of 25 MB, about" in line and line.endswith("left") for line in progress)
    assert is_fetched("some/model") and is_fetched(str(folder))
    (folder / "model.safetensors").unlink()
    assert not is_fetched("some/model")


@pytest.mark.parametrize(
    ("stage", "status", "headers", "token", "advice"),
    [
        ("files", 401, {"X-Error-Code": "GatedRepo"}, None, "gated model: accept its terms"),
        ("files", 403, {"X-Error-Code": "GatedRepo"}, "made-up", "gated model: accept its terms"),
        ("files", 403, {}, "made-up", "refused your token"),
        (
            "listing",
            401,
            {"X-Error-Message": "Invalid credentials in Authorization header"},
            "made-up",
            "refused your token",
        ),
        ("listing", 401, {"X-Error-Code": "RepoNotFound"}, "made-up", "refused your token"),
        ("listing", 401, {"X-Error-Code": "RepoNotFound"}, None, "neither a folder nor"),
        ("listing", 404, {"X-Error-Code": "RepoNotFound"}, "made-up", "neither a folder nor"),
        ("listing", 503, {}, None, "503: try again later"),
    ],
)
def test_a_refusal_gets_its_own_advice(hub, monkeypatch, stage, status, headers, token, advice):
    hub.refusals[stage] = status, headers
    if token:
        monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(SpeechnerError, match=advice):
        fetch("some/model")


def test_a_network_that_never_answers_is_given_up(hub, monkeypatch):
    over = threading.Event()
    monkeypatch.setattr(huggingface_hub, "model_info", lambda *arguments, **options: over.wait())
    monkeypatch.setattr("speechner.storage.hub._ANSWER_SECONDS", 0.01)
    with pytest.raises(SpeechnerError, match=r"TimeoutError.*with a network connection"):
        fetch("some/model")
    over.set()


def test_an_archive_unpacks_on_a_python_with_no_extraction_filter(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.delattr(tarfile.TarFile, "extractall")
    (tmp_path / "a.txt").write_text("oui")
    (tmp_path / "link").symlink_to(tmp_path)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "link", "top/link")
        archive.add(tmp_path / "a.txt", "top/link/b.txt")
    folder = fetch_archive("a", (tmp_path / "a.tar.gz").as_uri())
    assert (folder / "top/link/b.txt").read_text() == "oui"
    assert not (tmp_path / "b.txt").exists()

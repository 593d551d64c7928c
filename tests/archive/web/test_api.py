"""The HTTP API, as another program uses it."""

import io
import re
import subprocess
import sys
import threading
import zipfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
import soundfile
from browsers import place_of, wait_for
from results import result
from serving import PATIENCE, SAID, heard
from speech import ffmpeg, write_wav

from speechner.archive.store import Archive
from speechner.archive.web.api import exports
from speechner.archive.web.wording import CODES, Wording
from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.corpora.manifest import Utterance, parse_manifest, write_manifest
from speechner.export.formats import WRITERS

DOCS = Path(__file__).parents[3] / "docs"


def correct(served, revision=None, **change):
    revision = served.archive.get("matin").revision if revision is None else revision
    return served.client.post("/api/corrections/matin", json={"revision": revision, **change})


def test_one_loaded_model_decodes_what_is_sent_and_keeps_nothing(serve, recording):
    served = serve()
    assert served.client.get("/").status_code == 200 and not served.loads
    for _ in range(2):
        line = served.client.post("/api/decode?name=appel.wav", content=recording.read_bytes()).json()
    assert (line["id"], line["entities"][0]["text"], line["entities"][0]["start"]) == (
        "appel",
        "Simon Thivol",
        4,
    )
    tagged = served.client.post("/api/tag", json={"text": line["text"], "language": "French"}).json()
    assert (tagged["tagged"], tagged["language"]) == (line["tagged"], "fr")
    assert served.loads == 1 and not served.archive.totals().recordings
    assert not list(served.path.parent.rglob("*.wav"))


def test_an_upload_never_overwrites_a_file(served, source, recording, tmp_path):
    other = write_wav(tmp_path / "other.wav", source[::-1]).read_bytes()
    for content, name in ((other, "matin.wav"), (other, "C:\\sons\\matin.wav"), (other, "../../.matin?.WAV")):
        assert served.upload(content, name).status_code == 202
    served.finished_jobs()
    kept = {path.name: path.read_bytes() for path in (tmp_path / "archive-uploads").iterdir()}
    assert kept == {"matin.wav": recording.read_bytes(), "matin-2.wav": other, "matin_.WAV": other}
    assert [item.id for item in served.archive.recordings()] == ["matin_", "matin-2", "matin"]


@pytest.mark.parametrize(("name", "content"), [("notes.wav", b"Du texte."), ("a.wav", b""), ("a.html", None)])
def test_what_is_no_recording_is_refused_by_name(serve, recording, tmp_path, name, content):
    answer = serve().upload(recording.read_bytes() if content is None else content, name)
    assert answer.status_code == 415 and name in answer.json()["error"] and str(tmp_path) not in answer.text
    assert not list(tmp_path.glob("archive-uploads/*"))


def test_an_upload_that_was_not_finished_is_decoded_after_a_restart(serve, recording):
    served = serve()
    served.recogniser.going.clear()
    job = served.upload(recording.read_bytes()).json()
    wait_for(lambda: served.client.get(f"/api/jobs/{job['id']}").json().get("progress") == 0.4)
    served.restart()
    assert [job["recording"] for job in served.finished_jobs()] == ["matin"]


def test_a_folder_is_decoded_once_and_a_bad_file_stops_nothing(serve, recording, tmp_path):
    (tmp_path / "abîmé.wav").write_text("Du texte.")
    (tmp_path / "matin.wav").write_bytes(recording.read_bytes())
    served = serve(recordings=tmp_path)
    failed, done = served.finished_jobs()
    assert "not an audio or video file" in failed["error"] and done["link"] == "/recordings/matin"
    served.restart()
    assert [job["name"] for job in served.finished_jobs()] == served.recogniser.recordings == ["abîmé.wav"]


def test_a_folder_of_results_is_served_without_a_model(serve, tmp_path):
    write_manifest(tmp_path / "results.jsonl", [result(SAID, "texte")])
    served = serve(recordings=tmp_path)
    assert not served.finished_jobs() and not served.loads
    (hit,) = served.client.get("/api/search", params={"q": "Tivolle", "types": "pers,loc"}).json()["hits"]
    assert hit["near"] and hit["link"].startswith("/recordings/texte#t=")
    assert served.client.get("/api/audio/texte").json()["code"] == "no-audio"


def test_any_id_has_its_own_addresses(serve, recording):
    served, name = serve(), "1998/été #2? 100%/audio"
    served.archive.add(Utterance(name, heard(), recording))
    (listed,) = served.client.get("/api/recordings").json()["recordings"]
    assert served.client.get(listed["link"]).status_code == 200
    assert served.client.get(f"/api/recordings/{quote(name, safe='')}").json()["id"] == name
    assert served.client.get(f"/api/audio/{quote(name, safe='')}").content == recording.read_bytes()


def test_of_two_corrections_on_one_revision_only_one_is_saved(served):
    revision, answers = served.archive.get("matin").revision, {}

    def send(text):
        answers[text] = correct(served, revision, change="words", span=[0, 1], text=text)

    threads = [threading.Thread(target=send, args=[text]) for text in ("Salut", "Bonsoir")]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    winner, loser = sorted(answers, key=lambda text: answers[text].status_code)
    assert (answers[loser].status_code, answers[loser].json()["revision"]) == (409, revision + 1)
    assert served.archive.get("matin").result.words[0].text == winner


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"change": "words", "span": [0, 99], "text": "x"}, "no-such-words"),
        ({"change": "words", "span": [0, 1], "txt": "x"}, "invalid"),
        ({"change": "add", "span": [0, 1], "label": "<b>"}, "failed"),
        ({"change": "add", "span": [10, 12], "label": "org"}, "two-speakers"),
        ({"change": "rename", "speaker": "S9", "name": "Yann"}, "failed"),
        ({"change": "rename", "speaker": "S1", "name": " "}, "invalid"),
    ],
)
def test_a_faulty_correction_is_explained_and_changes_nothing(served, change, code):
    answer = correct(served, **change)
    assert (answer.status_code, answer.json()["code"]) == (422, code) and answer.json()["error"]
    assert not served.archive.get("matin").corrected


def test_a_corrected_date_is_found_by_its_new_value(serve):
    served = serve()
    said = "en <time.date.abs> 1988 </time.date.abs> et encore demain"
    served.archive.add(result(said, "matin").dated("2024-03-12"))
    correct(served, change="words", span=[1, 2], text="mars 1998")
    correct(served, change="add", span=[5, 6], label="time.date.rel")
    hits = served.client.get("/api/search", params={"date": "1998.."}).json()["hits"]
    assert [hit["value"] for hit in hits] == ["1998-03", "2024-03-13"]


def test_every_format_exports_the_corrected_recording(served):
    correct(served, change="words", span=[9, 10], text="Tivolle")
    correct(served, change="rename", speaker="S1", name="Tivolle")
    assert [item["name"] for item in served.client.get("/api/formats").json()["formats"]] == list(WRITERS)
    for name in WRITERS:
        for address in ("/api/export/matin", "/api/export"):
            content = served.client.get(address, params={"format": name}).raise_for_status().content
            if zipfile.is_zipfile(io.BytesIO(content)):
                bundle = zipfile.ZipFile(io.BytesIO(content))
                content = b"".join(map(bundle.read, bundle.namelist()))
            assert b"Tivolle" in content, name
    assert "choose from" in served.client.get("/api/export?format=pdf").json()["error"]


def test_a_large_archive_is_exported_only_in_the_formats_that_stream(served, monkeypatch):
    monkeypatch.setattr(exports, "MAX_HELD_WORDS", 10)
    assert served.client.get("/api/export?format=textgrid").json()["code"] == "too-much"
    for address in ("/api/export?format=xlsx", "/api/export/matin?format=textgrid"):
        assert served.client.get(address).status_code == 200


def test_a_clip_is_the_right_sound_even_at_the_end_of_an_mp3_file(serve, recording, source, tmp_path):
    ffmpeg("-i", recording, "-q:a", 6, mp3 := tmp_path / "matin.mp3")
    served = serve()
    served.archive.add(Utterance("matin", heard(), mp3))
    for start, end, seconds in ((2.5, 6, 3.5), (9.25, 14, 2.75)):
        answer = served.client.get("/api/audio/matin", params={"start": start, "end": end})
        (tmp_path / "clip.webm").write_bytes(answer.raise_for_status().content)
        clip = read_samples(tmp_path / "clip.webm")
        assert len(clip) / SAMPLE_RATE == pytest.approx(seconds, abs=0.1)
        assert place_of(clip[:SAMPLE_RATE:2], source) == pytest.approx(start, abs=0.02)


def test_the_lists_and_the_pseudonyms_decide_the_masked_text(served):
    choices = {"types": ["personal"], "keep": ["Lina"], "also": ["quimper"], "pseudonyms": True}
    answer = served.client.post("/api/masking-plan/matin", json=choices).json()
    assert [mask["text"] for mask in answer["masks"]] == ["Simon Thivol", "Quimper"]
    assert "Personne 1" in answer["text"] and "Lina" in answer["text"] and "Quimper" not in answer["text"]


def test_the_training_manifest_holds_the_corrected_recordings_in_short_lines(served, recording):
    assert served.client.get("/api/training").json()["code"] == "no-corrections"
    long = result(" ".join([SAID] * 3), "long", recording)
    served.archive.add(long)
    change = {
        "revision": served.archive.get("long").revision,
        "change": "add",
        "span": [0, 1],
        "label": "event",
    }
    served.client.post("/api/corrections/long", json=change).raise_for_status()
    lines = parse_manifest(served.client.get("/api/training").text, "training", Path("elsewhere"))
    assert " ".join(line.text for line in lines) == long.text and lines[0].tagged.startswith(
        "<event> Bonjour"
    )
    assert all(line.duration <= 15 and line.audio.is_file() for line in lines)


def test_a_masked_copy_is_silent_on_the_names_and_warns_of_guessed_times(served, source):
    correct(served, change="words", span=[9, 10], text="de Tivolle")
    answer = served.client.post("/api/masking/matin", json={"margin": 0}).json()
    assert [(mask["text"], mask["doubt"]) for mask in answer["masks"]] == [
        ("Simon de Tivolle", "guessed"),
        ("Lina", None),
    ]
    assert "'Simon de Tivolle' has times that were guessed" in answer["warnings"][0]
    samples, rate = soundfile.read(io.BytesIO(served.client.get(answer["audio"]).content))
    assert len(samples) == len(source) and not samples[4 * rate : round(5.0 * rate)].any()
    assert samples[: 3 * rate] == pytest.approx(source[: 3 * rate], abs=1e-4)
    assert "Tivolle" not in served.client.get(answer["transcript"]).text
    for faulty in ({"types": ["prs"]}, {"type": ["loc"]}, {"revision": 0}):
        assert served.client.post("/api/masking/matin", json=faulty).is_client_error


def test_a_kill_while_saving_loses_no_correction_that_was_answered(tmp_path):
    path = tmp_path / "archive.db"
    revision = first = Archive(path, create=True).add(result(SAID, "matin")).revision
    command = [sys.executable, "-m", "speechner", "serve", path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
            client = httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False)
            with client, suppress(httpx.TransportError):
                while True:
                    if revision == first + 5:
                        # Whenever the kill falls, what was answered must be there.
                        threading.Timer(0.01, server.kill).start()
                    change = {
                        "revision": revision,
                        "change": "words",
                        "span": [0, 1],
                        "text": f"mot{revision + 1}",
                    }
                    revision = client.post("/api/corrections/matin", json=change).json()["revision"]
        finally:
            server.kill()
    entry = Archive(path).get("matin")
    assert first + 5 <= revision <= entry.revision <= revision + 1
    assert entry.result.words[0].text == f"mot{entry.revision}"
    assert [hit.id for hit in Archive(path).search(f"mot{entry.revision}", near=False)] == ["matin"]


def test_the_command_names_what_is_wrong_before_it_serves(cli, served, tmp_path):
    (tmp_path / "notes.db").write_text("Du texte.")
    assert "notes.db" in cli("serve", tmp_path / "notes.db", "--port", 0, status=1).stderr
    assert (tmp_path / "notes.db").read_text() == "Du texte."
    assert "no folder" in cli("serve", tmp_path / "sons", status=2).stderr
    taken = served.url.rpartition(":")[2]
    assert "another --port" in cli("serve", tmp_path / "new.db", "--port", taken, status=1).stderr
    assert not (tmp_path / "new.db").exists()


def test_every_route_is_documented(serve):
    routes = serve().client.get("/api/openapi.json").json()["paths"]
    documented = set(
        re.findall(r"`(GET|POST|DELETE) (/api/[a-z-]+)(/[A-Z])?", (DOCS / "api.md").read_text("utf-8"))
    )
    for address, methods in routes.items():
        for method in methods:
            found = {(verb, start, bool(more)) for verb, start, more in documented}
            assert (method.upper(), address.partition("/{")[0], "{" in address) in found


def test_both_languages_have_the_same_words_with_the_same_blanks():
    french, english = (
        {key: set(re.findall(r"{\w+}", text)) for key, text in Wording(code).words.items()} for code in CODES
    )
    assert french == english
    assert Wording("fr")("recordings_count", count=1200) == "1\u202f200 enregistrements"

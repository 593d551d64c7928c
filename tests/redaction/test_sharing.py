"""The files that `redact` writes for sharing: a folder, the table of masks, the key, and verification."""

import csv
import json
import sys

import pytest
import soundfile
from speech import ffmpeg, noise, write_wav

from speechner.annotation.inline import from_inline

SAID = {
    "a.wav": "Bonjour <pers.ind> Marie Dupont </pers.ind> et <pers.ind> Paul </pers.ind>",
    "later/b.wav": "Selon <pers.ind> Léa </pers.ind> et <pers.ind> Dupont </pers.ind> oui",
}


@pytest.fixture
def redact(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in/later").mkdir(parents=True)

    def run(*options, said=SAID, source="in", output="out", status=0):
        lines = []
        for name, tagged in said.items():
            if not (path := tmp_path / "in" / name).exists():
                write_wav(path, noise(4, 0.1))
            tokens = enumerate(from_inline(tagged).tokens)
            words = [{"word": token, "start": at / 2, "end": (at + 1) / 2} for at, token in tokens]
            fields = {"audio_filepath": f"in/{name}", "duration": 4, "language": "fr"}
            lines.append(json.dumps({"id": name, "tagged": tagged, "words": words} | fields) + "\n")
        (tmp_path / "r.jsonl").write_text("".join(lines))
        return cli("redact", source, "--result=r.jsonl", "--output", output, *options, status=status)

    return run


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_a_folder_gets_masked_copies_a_table_and_nothing_else(redact, tmp_path):
    (tmp_path / "in/notes.txt").write_text("Marie Dupont")
    ffmpeg("-i", write_wav(tmp_path / "c.wav", noise(4, 0.1)), "-c:a", "flac", tmp_path / "in/c.mka")
    run = redact("--pseudonyms", said=SAID | {"c.mka": "<pers.ind> Paul </pers.ind> travaille"})
    out = tmp_path / "out"
    copies = ["a.wav", "c.mka.flac", "later/b.wav"]
    assert files_in(out) == sorted([*copies, *(f"{name}.txt" for name in copies), "masks.csv"])
    assert (out / "later/b.wav.txt").read_text() == "Selon Personne 3 et Personne 1 oui\n"
    rows = list(csv.DictReader((out / "masks.csv").read_text().splitlines()))
    assert [row["placeholder"][-1] for row in rows] == list("12231") and "warning" not in run.stderr
    for row in rows:
        samples, rate = soundfile.read(out / row["recording"])
        assert not samples[round(float(row["start"]) * rate) : round(float(row["end"]) * rate)].any()
    assert not any(b"Dupont" in (out / name).read_bytes() for name in files_in(out))


def test_a_recording_that_fails_gets_no_copy_and_stops_no_other(redact, tmp_path):
    (tmp_path / "in/a.wav").write_text("not sound")
    write_wav(tmp_path / "in/b.wav", noise(4, 0.3))
    run = redact(status=1)
    assert files_in(tmp_path / "out") == ["later/b.wav", "later/b.wav.txt", "masks.csv"]
    assert "a.wav" in run.stderr and "b.wav: --result holds no result" in run.stderr


def test_a_name_in_a_files_name_is_warned_of_and_kept_out_of_the_table(redact, tmp_path):
    run = redact(said={"entretien_Dupont2.wav": SAID["a.wav"]})
    assert "rename it" in run.stderr and "Dupont" not in (tmp_path / "out/masks.csv").read_text()


def test_a_backup_in_the_folder_to_share_is_pointed_out(redact, tmp_path):
    redact()
    (tmp_path / "also.txt").write_bytes("bonjour\r\n\r\n".encode("utf-16"))
    (tmp_path / "keep.txt").write_bytes("Léa".encode("latin-1"))
    run = redact("--also=also.txt", "--keep=keep.txt")
    assert (tmp_path / "out/a.wav.txt").read_text() == "[masked] [pers.ind] et [pers.ind]\n"
    assert "Léa" in (tmp_path / "out/later/b.wav.txt").read_text("utf-8")
    assert "check them before you share it: a.wav.txt.1.bak" in run.stderr


def test_the_key_is_private_and_later_runs_only_add_to_it(redact, tmp_path):
    redact("--pseudonyms")
    key = tmp_path / "in/pseudonyms.key.json"
    content = json.loads(key.read_text("utf-8"))
    assert content["version"] == 1 and content["people"][0] == {
        "number": 1,
        "names": ["Marie Dupont", "Dupont"],
    }
    content["people"][1]["note"] = "the brother"
    key.write_text(json.dumps(content))
    said = {"new.wav": "<pers.ind> Yann </pers.ind> et <pers.ind> Léa </pers.ind>"}
    run = redact("--pseudonyms", said=said, source="in/new.wav", output="in/shared.wav")
    assert run.stdout == "Personne 4 et Personne 3\n" and (tmp_path / "in/shared.wav.masks.csv").exists()
    assert json.loads(key.read_text("utf-8"))["people"][:3] == content["people"]
    assert sys.platform == "win32" or key.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("content", "cause", "status"),
    [
        ('{"mine": 1}', "is not a key", 2),
        ('{"format": "speechner-pseudonym-key", "ver', "not valid JSON", 1),
        ('{"format": "speechner-pseudonym-key", "version": 2}', "version 2", 1),
        ('{"format": "speechner-pseudonym-key", "version": 1, "people": [{"number": "a"}]}', "needs", 1),
    ],
)
def test_a_file_that_is_not_a_sound_key_is_left_as_it_is(redact, content, cause, status, tmp_path):
    (tmp_path / "k.json").write_text(content)
    assert cause in redact("--pseudonyms", "--key=k.json", status=status).stderr
    assert (tmp_path / "k.json").read_text() == content and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "output", "cause"),
    [
        (["--pseudonyms", "--key=out/k.json"], "out", "among the files to share"),
        (["--pseudonyms", "--key=k.json", "--table=k.json"], "out", "are one file"),
        (["--table=r.jsonl"], "out", "also an input"),
        (["--key=k.json"], "out", "give both"),
        (["--transcript=t.txt"], "out", "for one recording"),
        ([], "in/later", "holds the other"),
        ([], ".", "holds the other"),
        ([], "out.wav", "must be a folder"),
    ],
)
def test_what_would_mix_private_and_shared_files_is_refused(redact, options, output, cause, tmp_path):
    assert cause in redact(*options, output=output, status=2).stderr
    assert files_in(tmp_path) == ["in/a.wav", "in/later/b.wav", "r.jsonl"]


@pytest.mark.parametrize(("heard", "status"), [("Bonjour et", 0), ("Bonjour Dupond et", 1)])
def test_verifying_fails_if_the_copy_still_says_a_masked_name(redact, heard, status, tmp_path):
    lines = (f"copy 1 {at} 0.5 {word}\n" for at, word in enumerate(heard.split()))
    (tmp_path / "heard.ctm").write_text("".join(lines))
    run = redact("--verify", "--asr=heard.ctm", source="in/a.wav", output="copy.wav", status=status)
    assert ("'Dupont' is still heard as 'Dupond' at 1.00 s" if status else "verified") in run.stderr

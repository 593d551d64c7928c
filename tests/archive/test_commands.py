"""`speechner index` and `speechner search`."""

import csv
import json
from dataclasses import replace

import openpyxl
import pytest
from results import result
from speech import tone, write_wav

from speechner.corpora.manifest import write_manifest


@pytest.fixture
def archive(cli, tmp_path):
    lines = [
        replace(result(name="=matin", audio=write_wav(tmp_path / "matin.wav", tone(0.1))), speaker="@Léa"),
        result("selon <pers.ind> Lina Morvant </pers.ind> , oui", "soir", tmp_path / "soir.wav"),
    ]
    write_manifest(tmp_path / "results.jsonl", lines)
    run = cli("index", tmp_path / "results.jsonl", "--output", tmp_path / "a.db")
    assert "2 added" in run.stderr and "1 of its 2 audio files" in run.stderr and not run.stdout
    return tmp_path / "a.db"


def test_a_hit_is_a_json_line(cli, archive):
    exact, near = map(
        json.loads, cli("search", archive, "lina", "morvan", "--format", "json").stdout.splitlines()
    )
    assert (
        exact.items()
        >= {
            **{"id": "=matin", "label": "pers.ind", "text": "Lina Morvan", "start": 2.5, "end": 3.4},
            **{"speaker": "@Léa", "context": "La maire d'Orléans, Lina Morvan, a parlé.", "near": False},
        }.items()
    )
    assert (near["id"], near["speaker"], near["near"], near["match"]) == ("soir", None, True, "near")


def test_the_readable_form_marks_near_hits(cli, archive):
    assert cli("search", archive, "Morvan").stdout.splitlines() == [
        "=matin  0:00:02  @Léa  pers.ind  La maire d'Orléans, [Lina Morvan], a parlé.",
        "",
        "Near hits, which may be someone else:",
        "~  soir  0:00:01  pers.ind  selon [Lina Morvant], oui",
    ]
    assert "soir" not in cli("search", archive, "Morvan", "--exact").stdout


def test_no_hit_is_no_error_and_a_mistyped_filter_is_named(cli, archive):
    run = cli("search", archive, "Morvan", "--types", "person,loc", "--speaker", "Lou", "--format", "json")
    assert not run.stdout and "type 'person'" in run.stderr and "no speaker 'Lou'; it has @Léa" in run.stderr


def test_no_query_lists_who_is_mentioned(cli, archive):
    assert cli("search", archive, "--types", "loc").stdout.split()[4:] == [
        "1",
        "1",
        "loc.adm.town",
        "Orléans",
    ]
    assert len(cli("search", archive, "--each", "--format", "json").stdout.splitlines()) == 4


def test_spreadsheets_keep_text_as_text_and_mark_near_hits(cli, archive, tmp_path):
    for name in ("hits.csv", "hits.xlsx"):
        cli("search", archive, "Morvan", "--output", tmp_path / name)
    rows = csv.DictReader((tmp_path / "hits.csv").read_text("utf-8-sig").splitlines())
    assert [(row["id"], row["speaker"], row["match"]) for row in rows] == [
        ("'=matin", "'@Léa", "exact"),
        ("soir", "", "near"),
    ]
    _, exact, near = openpyxl.load_workbook(tmp_path / "hits.xlsx").worksheets[0].iter_rows()
    assert {cell.data_type for cell in exact if cell.value == "=matin"} == {"s"}
    assert {"Lina Morvant", "soir (near)"} <= {cell.value for cell in near}


def test_hits_can_be_written_for_each_recording(cli, archive, tmp_path):
    cli("search", archive, "Lina", "--format", "srt", "--output", tmp_path / "hits")
    assert "Lina Morvant" in (tmp_path / "hits" / "soir.srt").read_text()


def test_no_file_of_the_users_is_replaced(cli, archive, tmp_path):
    (tmp_path / "link.jsonl").symlink_to(archive)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name in ("a.db", "link.jsonl", "matin.wav"):
        cli("search", archive, "Lina", "--format", "json", "--output", tmp_path / name, status=2)
    for name in ("results.jsonl", "matin.wav"):
        run = cli("index", tmp_path / "results.jsonl", "--output", tmp_path / name, status=1)
        assert "not a speechner archive" in run.stderr
    cli("index", tmp_path / "results.jsonl", "--output", tmp_path / "new.xlsx", status=2)
    cli("search", tmp_path / "absent.db", "Lina", status=1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_audio_is_decoded_with_the_models_options_and_only_once(cli, tmp_path):
    write_wav(tmp_path / "talk.wav", tone(4))
    words = enumerate(["il", "pleut", "sur", "Marseille", "demain"])
    (tmp_path / "words.ctm").write_text("".join(f"talk 1 {at / 2} 0.4 {word}\n" for at, word in words))
    options = ["--output", tmp_path / "a.db", "--asr", tmp_path / "words.ctm", "--language", "fr"]
    run = cli("index", tmp_path, tmp_path / "absent.wav", *options, status=1)
    assert "1 added, 0 updated, 0 unchanged, 1 failed" in run.stderr
    hit = json.loads(cli("search", tmp_path / "a.db", "marseille", "--format", "json").stdout)
    assert (hit["id"], hit["start"], hit["audio_filepath"]) == ("talk", 1.5, str(tmp_path / "talk.wav"))
    run = cli("index", tmp_path / "talk.wav", *options)
    assert "1 unchanged" in run.stderr and "decod" not in run.stderr.replace(str(tmp_path), "")

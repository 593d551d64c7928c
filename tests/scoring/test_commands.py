import json
import subprocess
import sys

import pytest

BREST = "à <loc.adm.town> <name> Brest </name> </loc.adm.town>"


@pytest.fixture
def manifest(tmp_path):
    def write(name, *lines, **fields):
        path = tmp_path / f"{name}.jsonl"
        records = ({"id": key, "tagged": tagged, **fields} for key, tagged in lines)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture
def reference(manifest):
    return manifest("ref", ("u1", BREST), ("u2", BREST))


def test_score_prints_json(cli, manifest, reference):
    hypothesis = manifest(
        "hyp", ("u2", "à <org.ent> <name> brest </name> </org.ent>"), ("u1", BREST), repairs=1
    )
    report = json.loads(cli("score", reference, hypothesis, "--json").stdout)
    assert [report[key] for key in ("ser", "cost", "slots", "wer", "f1", "repairs")] == [
        12.5,
        0.5,
        4,
        0,
        75,
        2,
    ]
    assert report["ser_interval"] == [0, 25]
    assert report["labels"]["loc.adm.town"]["recall"] == 50
    assert [(row["id"], row["cost"], row["slots"]) for row in report["utterances"]] == [
        ("u1", 0, 2),
        ("u2", 0.5, 2),
    ]
    assert json.loads(cli("score", reference, hypothesis, "--json", "--level", "types").stdout)["ser"] == 25


def test_the_language_and_normalising_are_options(cli, manifest):
    files = manifest("ref", ("u", "2")), manifest("hyp", ("u", "two"))
    assert json.loads(cli("score", *files, "--json", "--language", "en").stdout)["wer"] == 0
    assert (
        json.loads(cli("score", *files, "--json", "--language", "en", "--no-normalise").stdout)["wer"] == 100
    )


def test_an_undefined_rate_is_shown_as_such(cli, manifest):
    files = manifest("ref", ("u", "")), manifest("hyp", ("u", BREST))
    assert cli("score", *files).stdout.splitlines()[1].split()[:2] == ["SER", "n/a"]
    assert json.loads(cli("score", *files, "--json").stdout)["ser"] is None


def test_missing_and_extra_ids_are_named_in_plain_text(cli, manifest, reference):
    result = cli("score", reference, manifest("hyp", ("u1", BREST), ("[/red]\x1b[2J", BREST)))
    assert "deletions: u2" in result.stderr and "insertions: [/red]\\x1b[2J" in result.stderr
    assert "missing: 1, extra: 1" in result.stdout


@pytest.mark.parametrize(
    ("tagged", "key", "message"),
    [
        (BREST, "u1", "'u1' is already on line 1"),
        ("<pers.ind> Lina", "u2", "<pers.ind> is never closed"),
        ("<a> " * 17 + "b" + " </a>" * 17, "u2", "limit of 16"),
    ],
)
def test_a_faulty_reference_is_an_error_with_its_place(cli, manifest, reference, tagged, key, message):
    result = cli("score", manifest("bad", ("u1", BREST), (key, tagged)), reference, status=1)
    assert "bad.jsonl, line 2" in result.stderr and message in result.stderr


def test_a_missing_file_is_named(cli, reference, tmp_path):
    assert "absent.jsonl" in cli("score", reference, tmp_path / "absent.jsonl", status=1).stderr


def test_a_tangled_utterance_is_named(cli, manifest):
    files = (manifest(name, ("deep", f"<{name}> " * 16 + "mot" + f" </{name}>" * 16)) for name in "ab")
    result = cli("score", *files)
    assert "approximate: deep" in result.stderr and "approximate stretches: 1" in result.stdout


def test_compare_tests_each_system_against_the_first(cli, manifest, reference):
    weak = manifest("weak", ("u1", "à Brest"), ("u2", "à Brest"), ("u3", "oui"))
    systems = json.loads(cli("compare", reference, weak, reference, weak, "--json").stdout)["systems"]
    assert [system["ser"] for system in systems] == [100, 0, 100]
    assert [system["tests"]["ser"]["difference"] for system in systems[1:]] == [-100, 0]
    assert "-100.0" in cli("compare", reference, weak, reference).stdout
    cli("compare", reference, weak, status=2)


def test_compare_reads_the_reference_in_one_language(cli, manifest):
    english, french = (
        manifest("en", ("u", "eighty"), language="en"),
        manifest("fr", ("u", "80"), language="fr"),
    )
    report = json.loads(cli("compare", manifest("ref", ("u", "80")), english, french, "--json").stdout)
    assert [system["wer"] for system in report["systems"]] == [0, 0]


def test_a_small_score_imports_nothing_heavy(reference):
    command = [sys.executable, "-X", "importtime", "-m", "speechner", "score", reference, reference]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {line.rpartition("|")[2].strip() for line in log.splitlines()} & {"torch", "numpy", "rich"}

"""Saving a model keeps the user's files, and a whole model, whenever it stops."""

import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from results import result

import speechner
from speechner.storage.model_folder import read_description, writing_model

SAVED = Path(__file__).parents[1] / "systems/saved"


def save(folder, kind, files):
    with writing_model(folder, kind) as staging:
        put(staging, files)


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def content(folder):
    """The visible files but the description."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_text() for name, path in files.items() if name[0] != "." and name != "model.json"}


def test_only_the_earlier_models_files_go(tmp_path):
    save(tmp_path, "old", {"weights": "1", "part/weights": "1", "gone/weights": "1", "edited": "1"})
    put(tmp_path, mine := {"notes.txt": "mine", "part/notes.txt": "mine", "edited": "mine"})
    save(tmp_path, "new", {"weights": "2"})
    assert content(tmp_path) == mine | {"weights": "2"} and not (tmp_path / "gone").exists()


def test_a_users_file_in_the_way_gets_a_backup_name(tmp_path):
    save(tmp_path, "old", {"weights": "1"})
    put(tmp_path, {"lm.arpa": "mine", "weights": "edited", "part": "mine", "units/a": "mine"})
    save(tmp_path, "new", new := {"lm.arpa": "2", "weights": "2", "part/weights": "2", "units": "2"})
    kept = {"lm.arpa.1.bak": "mine", "weights.1.bak": "edited", "part.1.bak": "mine", "units.1.bak/a": "mine"}
    assert content(tmp_path) == new | kept


@pytest.mark.parametrize("name", ["e2e", "tagger"])
def test_a_folder_with_no_list_of_files_loses_only_the_models(tmp_path, name):
    folder = shutil.copytree(SAVED / name, tmp_path / name)
    put(
        folder,
        mine := {"my.arpa": "mine", "weights.safetensors": "mine", "pass1/notes": "mine", "pass9": "mine"},
    )
    save(folder, "new", {})
    assert content(folder) == mine


def test_a_description_cannot_have_a_file_outside_its_folder_removed(tmp_path):
    listing = {"../thesis": None, str(tmp_path / "thesis"): None}
    put(
        tmp_path,
        {"thesis": "mine", "m/model.json": json.dumps({"format_version": 1, "kind": "x", "files": listing})},
    )
    save(tmp_path / "m", "new", {})
    assert (tmp_path / "thesis").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links")
@pytest.mark.parametrize("plan", [{"obsolete.json": '["up/thesis"]'}, {"files/up/thesis": "theirs"}])
def test_finishing_a_save_touches_nothing_outside_the_folder(tmp_path, plan):
    put(tmp_path, {"thesis": "mine"})
    put(tmp_path / "m/.incoming-model", plan)
    (tmp_path / "m/up").symlink_to(tmp_path)
    with pytest.raises(speechner.SpeechnerError, match="outside its folder"):
        read_description(tmp_path / "m")
    assert (tmp_path / "thesis").read_text() == "mine"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and modes")
def test_a_linked_private_folder_stays_so(tmp_path):
    save(folder := tmp_path / "real", "old", {"weights": "1"})
    folder.chmod(0o700), (folder / "weights").chmod(0o600)
    (tmp_path / "link").symlink_to(folder)
    save(tmp_path / "link", "new", {"weights": "2"})
    assert (tmp_path / "link").is_symlink() and content(folder) == {"weights": "2"}
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "weights")] == [0o700, 0o600]


def test_a_save_killed_at_any_step_leaves_one_whole_model(tmp_path, monkeypatch):
    models = {"old": {"a": "1", "part/b": "1", "c": "1"}, "new": {"a": "2", "part": "2", "d/e": "2"}}
    save(folder := tmp_path / "model", "old", models["old"])
    put(folder, mine := {"notes.txt": "mine"})
    numbers = count()

    def with_snapshot(step):
        def run(*arguments, **options):
            # What a kill just before this step would leave on the disk.
            shutil.copytree(folder, tmp_path / f"killed{next(numbers)}")
            return step(*arguments, **options)

        return run

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, with_snapshot(getattr(os, name)))
        save(folder, "new", models["new"])
    kinds = set()
    for killed in tmp_path.glob("killed*"):
        kinds.add(kind := read_description(killed)["kind"])
        assert content(killed) == models[kind] | mine
        save(killed, "new", models["new"])
        assert content(killed) == models["new"] | mine
    assert kinds == {"old", "new"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    speechner.write_manifest("proj/tr.jsonl", [result(name=str(rank)) for rank in range(3)])
    return tmp_path / "proj"


def test_another_programs_model_json_does_not_make_a_model_folder(cli, project):
    put(project, {"model.json": '{"layers": 3}'})
    assert (
        "not a model folder" in cli("train", "tagger", "proj/tr.jsonl", "--output", "proj", status=1).stderr
    )
    assert sorted(path.name for path in project.iterdir()) == ["model.json", "tr.jsonl"]


def test_training_again_keeps_the_manifest_and_notes_in_the_folder(cli, project):
    shutil.copytree(SAVED / "tagger", project, dirs_exist_ok=True)
    put(project, {"notes.txt": "mine"})
    cli("train", "tagger", "proj/tr.jsonl", "--tagger", "1pass-crf", "--output", "proj")
    assert sorted(path.name for path in project.iterdir()) == ["model.json", "notes.txt", "pass1", "tr.jsonl"]
    assert speechner.load(project).tag("Lina Morvan").text == "Lina Morvan"


@pytest.mark.parametrize(
    "command",
    [
        "acoustic --init parent --output parent",
        "acoustic --init parent --output proj/../parent/acoustic",
        "tagger --init parent --output parent",
        "tagger --recogniser parent --output parent",
    ],
)
def test_the_model_that_training_starts_from_is_never_replaced(cli, project, command):
    shutil.copytree(SAVED / "e2e", "parent")
    assert "would replace" in cli("train", *command.split(), "absent.jsonl", status=2).stderr
    assert Path("parent/lm.arpa").exists() and not list(Path().rglob("*.training"))

"""No command loses a user's file: what is refused, what is backed up and what is overwritten."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from results import MAYOR, result
from speech import silence, write_wav

import speechner
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.export.formats import WRITERS, SideFile, Writer
from speechner.systems.batch import decode_batch

SAVED = Path(__file__).parents[1] / "systems/saved"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes and devices")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The working directory holds a recording and its result."""
    monkeypatch.chdir(tmp_path)
    speechner.write_manifest("base.jsonl", [result(name="a", audio=write_wav(Path("a.wav"), silence(8)))])


@pytest.fixture
def run(cli):
    return lambda command, status=0: cli(*command.split(), status=status).stderr


@pytest.fixture
def refused(run):
    """Check that the command exits with status 2 and changes nothing, and give its message."""

    def check(command):
        before = snapshot()
        message = run(command, status=2)
        assert snapshot() == before
        return message

    return check


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def backups():
    return sorted(path.as_posix() for path in Path().rglob("*.bak"))


def correct(name):
    """Edit a file as a person would, and give its new content."""
    path = Path(name)
    path.write_bytes(path.read_bytes().replace(b"Morvan", b"Morvon") + b"\n")
    return path.read_bytes()


@posix_only
@pytest.mark.parametrize("command", ["convert", "tag", "decode", "lm"])
@pytest.mark.parametrize(
    "name", ["base.jsonl", "new/../base.jsonl", "soft.jsonl", "hard.jsonl", "here/base.jsonl"]
)
def test_an_input_is_refused_under_any_name(refused, command, name):
    Path("soft.jsonl").symlink_to("base.jsonl")
    Path("hard.jsonl").hardlink_to("base.jsonl")
    Path("here").symlink_to(".")
    assert "is also an input" in refused(f"{command} base.jsonl --output {name}")


@pytest.mark.parametrize("command", ["convert", "tag", "decode", "lm"])
def test_a_recording_is_never_replaced_by_text(refused, command):
    write_wav(Path("unnamed.wav"), silence(1))
    refused(f"{command} base.jsonl --output a.wav")
    assert "the name of a recording" in refused(f"{command} base.jsonl --output unnamed.wav")


@pytest.mark.parametrize(
    "command",
    [
        "convert odd.jsonl --output",
        "tag odd.jsonl --output",
        "decode odd.jsonl --output",
        "score odd.jsonl odd.jsonl --html",
        "compare base.jsonl odd.jsonl base.jsonl --html",
        "redact a.wav --result odd.jsonl --output o.wav --transcript",
    ],
)
def test_a_named_recording_is_refused_whatever_its_extension(refused, command):
    lines = [result(name="a", audio=Path("a.wav")), result(name="b", audio=Path("take.html"))]
    speechner.write_manifest("odd.jsonl", lines)
    Path("take.html").write_bytes(Path("a.wav").read_bytes())
    assert "is also an input" in refused(f"{command} take.html")


def test_python_calls_spare_recordings_and_may_rewrite_what_they_read():
    recording = Path("a.wav").rename("take1")
    lines, before = [result(audio=recording)], snapshot()
    for write in (speechner.write_results, lambda lines, path: speechner.write_manifest(path, lines)):
        for name, message in {"take1": "also an input", "b.wav": "a recording", "b.pdf": ".pdf file"}.items():
            with pytest.raises(SpeechnerError, match=message):
                write(iter(lines), name)
        assert snapshot() == before
        write(speechner.read_manifest("base.jsonl"), "base.jsonl")


def test_the_files_that_an_input_needs_are_refused(run, refused):
    run("convert base.jsonl --output DIR/sub/a.TextGrid")
    run("convert base.jsonl --output k.ann")
    for command in (
        "convert DIR --output DIR/sub/a.TextGrid",
        "convert k.ann --output k.txt",
        "convert k.ann --output k.times.jsonl",
        "tag k.ann --output k.txt",
        "tag k.txt --input-format text --output k.ann",
        "redact a.wav --result k.ann --output o.wav --transcript k.txt",
    ):
        assert "is also an input" in refused(command)
    assert "holds the inputs" in refused("convert DIR --to textgrid --output DIR/sub")


def test_a_result_may_be_written_twice_in_an_input_folder(run):
    run("convert base.jsonl --output DIR/a.TextGrid")
    for _ in range(2):
        run("convert DIR --output DIR/all.jsonl")
    assert not backups()


def test_the_files_of_options_and_models_are_refused(refused):
    shutil.copytree(SAVED, "saved")
    Path("names.txt").write_text("Morvan\n")
    for command in (
        "decode a.wav --names names.txt --output names.txt",
        "decode a.wav --model saved/e2e --lm names.txt --output names.txt",
        "decode a.wav --model saved/e2e --output saved/e2e/acoustic/units.json",
        "tag base.jsonl --model saved/tagger --output saved/tagger/pass2/model.json",
        "lm base.jsonl --dev names.txt --output names.txt",
    ):
        assert "is also an input" in refused(command)


@pytest.mark.parametrize(
    "name", ["a.TextGrid", "a.eaf", "a.ann", "a.srt", "a.vtt", "a.json --to labelstudio"]
)
def test_corrections_are_kept_under_numbered_names(run, name):
    command, file = f"convert base.jsonl --output {name}", name.split()[0]
    run(command)
    assert not run(command) and not backups()
    for number in (1, 2):
        corrected = correct(file)
        assert f"kept as {file}.{number}.bak" in run(command)
        assert Path(f"{file}.{number}.bak").read_bytes() == corrected != Path(file).read_bytes()
    assert len(backups()) == 2


def test_corrections_are_kept_in_a_folder_and_under_any_format(run):
    run("convert base.jsonl --to brat --output DIR")
    correct("DIR/a.txt"), correct("DIR/annotation.conf")
    run("convert base.jsonl --to brat --output DIR")
    assert backups() == ["DIR/a.txt.1.bak"]
    run("convert base.jsonl --to inline --output DIR/a.txt")
    run("convert base.jsonl --to json --output DIR/a.ann")
    assert backups() == ["DIR/a.ann.1.bak", "DIR/a.txt.1.bak", "DIR/a.txt.2.bak"]


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("convert base.jsonl --to labelstudio --output t.json", "t.interface.xml"),
        ("convert base.jsonl --output t.ann", "t.times.jsonl"),
        ("redact a.wav --result base.jsonl --output o.wav", "o.wav.txt"),
        ("redact a.wav --result base.jsonl --output other.wav", "other.wav"),
        ("convert base.jsonl --output take2", "take2"),
    ],
)
def test_a_side_file_or_a_recording_of_the_users_is_kept(run, command, file):
    Path(file).write_bytes(mine := b"RIFF\0mine")
    assert f"kept as {file}.1.bak" in run(command)
    assert Path(f"{file}.1.bak").read_bytes() == mine


@pytest.mark.parametrize("name", ["o.jsonl", "o.csv", "o.html", "o.conll", "o.ctm", "o.txt"])
def test_a_plain_result_is_overwritten(run, name):
    Path(name).write_text("earlier")
    run(f"convert base.jsonl --output {name}")
    assert "Morvan" in Path(name).read_text("utf-8") and not backups()


@pytest.mark.parametrize("command", ["convert", "tag --model tagger"])
def test_a_run_with_failures_keeps_the_earlier_result(run, command):
    shutil.copytree(SAVED / "tagger", "tagger")
    Path("all.jsonl").write_text("whole")
    assert "kept as all.jsonl.1.bak" in run(f"{command} base.jsonl absent.jsonl --output all.jsonl", status=1)
    assert Path("all.jsonl.1.bak").read_text() == "whole" and speechner.read_manifest("all.jsonl")


def batch(*failing):
    def work(lines):
        return [
            SpeechnerError(f"{line.id}: bad") if line.id in failing else result(name=line.id)
            for line in lines
        ]

    output = Path("all.jsonl")
    lines = [Utterance("a"), Utterance("b")]
    return decode_batch(lines, [], work, None, output, lambda found: speechner.write_results(found, output))


def test_a_batch_with_failures_keeps_the_earlier_result_and_the_users_list():
    Path("all.jsonl.failures.txt").write_text("my own list")
    Path("all.jsonl.progress").mkdir()
    Path("all.jsonl.progress/notes").write_text("mine")
    assert not batch() and not backups()
    whole = Path("all.jsonl").read_text("utf-8")
    assert batch("b")
    assert Path("all.jsonl.1.bak").read_text("utf-8") == whole
    assert Path("all.jsonl.failures.txt.1.bak").read_text() == "my own list"
    assert not batch() and not Path("all.jsonl.failures.txt").exists()
    assert len(backups()) == 2 and Path("all.jsonl.progress/notes").exists()


WRITING = [
    ("convert base.jsonl --output", ".jsonl"),
    ("convert base.jsonl --output", ".TextGrid"),
    ("lm base.jsonl --estimator python --output", ".arpa"),
    ("score base.jsonl base.jsonl --html", ".html"),
    ("redact a.wav --result base.jsonl --output", ".wav"),
]


@posix_only
@pytest.mark.parametrize(("command", "suffix"), WRITING)
def test_modes_stay_and_links_are_written_through(run, refused, command, suffix):
    target, soft, hard = (Path(name + suffix) for name in ("target", "soft", "hard"))
    target.touch(0o600)
    soft.symlink_to(target)
    run(f"{command} {soft}")
    assert soft.is_symlink() and target.stat().st_size and target.stat().st_mode & 0o777 == 0o600
    assert all(Path(name).stat().st_mode & 0o777 == 0o600 for name in backups())
    target.write_text("earlier")
    hard.hardlink_to(target)
    run(f"{command} {hard}")
    assert hard.samefile(target) and target.read_bytes() != b"earlier"
    target.chmod(0o444)
    assert "read-only" in refused(f"{command} {soft}")


@posix_only
def test_standard_output_is_appended_to_even_when_it_is_a_file():
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        command = ["convert", "base.jsonl", "--output", "/dev/stdout"]
        subprocess.run([sys.executable, "-m", "speechner", *command], stdout=log, check=True)
    earlier, line = Path("log").read_text("utf-8").splitlines()
    assert earlier == "earlier" and json.loads(line)["audio_filepath"] == str(Path("a.wav").absolute())


@posix_only
@pytest.mark.parametrize(("command", "content"), [("convert", b"Morvan"), ("lm", b"\\data\\")])
def test_a_pipe_is_written_to(run, command, content):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        run(f"{command} base.jsonl --output pipe")
        assert content in pipe.read() and Path("pipe").is_fifo()


@pytest.mark.parametrize(
    "name", ["o.pdf", "o.XLS", "o.zip", "o.jsonl.xz", "o.tar.gz", "o.mp3", "o.tsv", "o.ann.gz"]
)
def test_an_extension_that_is_not_written_is_refused(refused, name):
    refused(f"convert base.jsonl --output {name}")


def test_only_a_text_extension_gives_way_to_a_named_format(run, refused):
    refused("convert base.jsonl --to csv --output o.pdf")
    assert not run("convert base.jsonl --to conll --output o.tsv")
    assert "named like a csv file" in run("convert base.jsonl --to json --output o.csv")


@pytest.mark.parametrize("name", ["o.txt", "o.mine", "o"])
def test_a_name_that_promises_nothing_gets_json_lines_and_a_notice(run, name):
    assert "gets JSON Lines" in run(f"convert base.jsonl --output {name}")
    assert speechner.read_manifest(name)[0].tagged == MAYOR


@pytest.mark.parametrize(
    ("command", "name"), [("convert", "o.jsonl"), ("convert", "o.srt"), ("lm", "o.arpa")]
)
def test_a_gz_name_is_compressed(run, command, name):
    for output in (name, f"{name}.gz", f"{name}.gz"):
        run(f"{command} base.jsonl --output {output}")
    assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes() and not backups()


def test_tag_writes_its_readable_tree_to_a_txt_file(run):
    shutil.copytree(SAVED / "tagger", "tagger")
    assert "gets the tree format" in run("tag base.jsonl --model tagger --output o.txt")
    assert Path("o.txt").read_text("utf-8").startswith("a (0:")


def test_a_compressed_manifest_reads_back():
    speechner.write_manifest("o.jsonl.gz", lines := speechner.read_manifest("base.jsonl"))
    assert speechner.read_manifest("o.jsonl.gz") == lines


def test_a_new_format_is_one_row(monkeypatch):
    note = SideFile(".note", lambda lines, folder: [f"{len(lines)} line"])
    row = Writer(
        lambda lines, folder: [b"%PDF\0"], (".pdf",), binary=True, corrected=True, side_files=(note,)
    )
    monkeypatch.setitem(WRITERS, "pdf", row)
    Path("o.pdf").write_text("earlier")
    speechner.write_results([result()], "o.pdf")
    assert (Path("o.pdf").read_bytes(), Path("o.note").read_text()) == (b"%PDF\0", "1 line")
    assert backups() == ["o.pdf.1.bak"]


@pytest.mark.parametrize("name", ["srt", "vtt", "tree", "elan", "html"])
def test_an_absurd_time_gives_one_line(run, name):
    Path("big.jsonl").write_text('{"text": "a", "words": [{"word": "a", "start": 1, "end": 1e+308}]}')
    assert len(run(f"convert big.jsonl --to {name}", status=1).splitlines()) == 1


def test_a_ctm_keeps_recordings_of_one_name_apart(cli):
    lines = [
        result(name=f"u{rank}", audio=Path(audio)) for rank, audio in enumerate(["d1/a.wav", "d2/a.wav"])
    ]
    later = replace(lines[0], id="u3")
    speechner.write_manifest("two.jsonl", [*lines, later, result(name="u4", audio=Path("b.wav"))])
    rows = cli("convert", "two.jsonl", "--to", "ctm").stdout.splitlines()
    assert [row.split()[0] for row in rows if "Lina" in row] == ["d1/a.wav", "d2/a.wav", "d1/a.wav", "b"]


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("DefaultCPUAllocator: can't allocate memory")])
def test_running_out_of_memory_gives_one_line(run, monkeypatch, error):
    def exhausted(*arguments, **options):
        raise error

    monkeypatch.setattr("speechner.cli.lm.estimate", exhausted)
    (line,) = run("lm base.jsonl --output o.arpa", status=1).splitlines()
    assert line.startswith("error: out of memory")


def test_a_recipe_writes_over_no_file_of_the_users(refused):
    for split in ("train", "dev", "test"):
        speechner.write_manifest(f"proj/data/{split}.jsonl", [result(name=split, audio=Path("a.wav"))])
    assert "train.jsonl would be overwritten" in refused(
        "recipe custom --corpus proj/data --workdir proj --stop-stage 0"
    )

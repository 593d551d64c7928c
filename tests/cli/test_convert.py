import gzip
import json

import pytest
from hypothesis import given
from results import MAYOR, result
from trees import transcripts

import speechner
from speechner.annotation.inline import from_inline
from speechner.annotation.pieces import pieces
from speechner.scoring.campaigns.fillers import slue_scores, slurp_scores


@pytest.fixture
def convert(cli, tmp_path):
    """Write `files`, and convert the first. A line is (id, audio, offset, duration, speaker, tagged)."""

    def run(files, *options, status=0):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        outcome = cli(
            "convert",
            tmp_path / next(iter(files)),
            "--output",
            tmp_path / "out.jsonl",
            *options,
            status=status,
        )
        if status:
            return outcome.stderr
        records = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
        fields = ("id", "audio_filepath", "offset", "duration", "speaker", "tagged")
        return [tuple(map(record.get, fields)) for record in records]

    return run


def test_kaldi(convert):
    files = {
        "data/train/wav.scp": "show wav/my show.wav\r\n",
        "data/train/segments": "u1 show 1.5 4\nu2 show 4 -1\n",
        "data/train/text": "u1 à <loc> Brest </loc>\nu2 <noise>\n".encode("latin-1"),
        "data/train/utt2spk": "u1 anne\n",
        "wav/my show.wav": "",
    }
    assert convert(files) == [
        ("u1", "wav/my show.wav", 1.5, 2.5, "anne", "à <loc> Brest </loc>"),
        ("u2", "wav/my show.wav", 4, None, None, r"\<noise>"),
    ]
    assert "segments, line 1: the end, 1," in convert(
        files | {"data/train/segments": "u1 show 2 1"}, status=1
    )


def test_a_command_is_never_run(convert, tmp_path):
    assert "line 1: a command is never run" in convert({"k/wav.scp": f"a touch {tmp_path}/ran |"}, status=1)
    assert not (tmp_path / "ran").exists()


def test_lhotse_cuts_and_supervisions(convert):
    recording = {"id": "r", "sources": [{"type": "file", "channels": [0], "source": "r.wav"}]}
    said = {"id": "s", "recording_id": "r", "start": 1, "duration": 2, "text": "à Brest", "speaker": "anne"}
    cut = {
        "id": "c",
        "type": "MonoCut",
        "start": 10,
        "duration": 5,
        "recording": recording,
        "supervisions": [said],
    }
    assert convert({"cuts.jsonl.gz": gzip.compress(json.dumps(cut).encode())}) == [
        ("s", "r.wav", 11, 2, "anne", "à Brest")
    ]
    apart = {"x_supervisions.jsonl": json.dumps(said), "x_recordings.jsonl": json.dumps(recording)}
    assert convert(apart) == [("s", "r.wav", 1, 2, "anne", "à Brest")]
    recording["sources"][0]["type"] = "command"
    assert "no command is run" in convert({"cuts.jsonl": json.dumps(cut)}, status=1)


def test_a_json_array_reads_like_json_lines(convert):
    said = {"id": "a", "audio_filepath": "a.wav", "text": "à Brest", "tagged": "à <loc> Brest </loc>"}
    request = {"slurp_id": 1, "tokens": [{"surface": "six"}], "entities": [{"type": "time", "span": [0]}]}
    for record in (said, request):
        listed = convert({"list.json": json.dumps([record], indent=2)})
        assert listed == convert({"lines.jsonl": json.dumps(record)}) and "</" in listed[0][-1]
    assert "item 2: the id 'a' is already on item 1" in convert({"x.json": json.dumps([said] * 2)}, status=1)


def test_an_empty_shard_joins_the_others(cli, tmp_path):
    speechner.write_manifest(full := tmp_path / "1.jsonl", [result()])
    (empty := tmp_path / "2.jsonl").touch()
    joined = cli("convert", full, empty)
    assert json.loads(joined.stdout)["tagged"] == MAYOR and "2.jsonl holds no line" in joined.stderr
    assert "no input holds a line" in cli("convert", empty, empty, status=1).stderr


def test_a_folder_is_not_converted_onto_itself(cli, tmp_path):
    speechner.write_manifest(tmp_path / "a.jsonl", [result(audio=tmp_path / "a.wav")])
    cli("convert", tmp_path / "a.jsonl", "--to=textgrid", "--output", tmp_path)
    for source in (tmp_path, *tmp_path.glob("*.TextGrid")):
        assert (
            "holds the inputs"
            in cli("convert", source, "--to=textgrid", "--output", tmp_path, status=2).stderr
        )


def test_common_voice_has_no_quoting(convert):
    table = 'client_id\tsentence\tpath\nab\t"Oui, dit-il\tx.mp3\ncd\tnon"\ty.mp3\n'
    assert convert({"fr/dev.tsv": table}) == [
        ("x", "fr/clips/x.mp3", None, None, "ab", '"Oui, dit-il'),
        ("y", "fr/clips/y.mp3", None, None, "cd", 'non"'),
    ]


@pytest.mark.parametrize(
    "content",
    [
        'file,start,end,text\na.wav,61.5,63,"oui, été"\n',
        "Mes clips;;;\r\n\r\n Fichier ;Début;Fin;Texte\r\na.wav;61,5;63;oui, été\r\n;;;\r\n".encode("cp1252"),
        "sep=\t\nPath\tOffset\tDuration\tSentence\na.wav\t1:01.5\t1.5\toui, été".encode("utf-16"),
    ],
)
def test_a_spreadsheet_as_users_save_it(convert, content):
    assert convert({"clips.csv": content}) == [("a@61.500", "a.wav", 61.5, 1.5, None, "oui, été")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,text\na.wav,oui, non\n", "line 2: more cells"),
        ("file,start\na.wav,soon\n", "line 2: the start must be a time"),
        ("a,b\n1,2\n", "no header names"),
        ("file,start,end\na.wav,,3\n", "an end, but no start"),
        ("file,text\n", "holds no line"),
    ],
)
def test_a_faulty_spreadsheet_is_named(convert, content, cause):
    assert cause in convert({"clips.csv": content}, status=1)


def test_slurp_gives_a_line_per_recording(convert):
    tokens = [{"surface": word} for word in ("Wake", "me", "at", "six", "o'clock")]
    record = {"slurp_id": 1, "tokens": tokens, "entities": [{"type": "time", "span": [3, 4]}]}
    lines = convert(
        {"devel.jsonl": json.dumps(record | {"recordings": [{"file": "a.flac"}, {"file": "b.flac"}]})}
    )
    assert lines[1] == ("b", "slurp_real/b.flac", None, None, None, "wake me at <time> six o'clock </time>")


def test_slue_combines_labels(convert):
    table = "id\tnormalized_text\tspeaker_id\tnormalized_ner\n"
    table += (
        "a\tin malta's law, today\t\t[['DATE', 16, 5], ['GPE', 3, 5], ['EVENT', 11, 3]]\nb\tno\t7\tNone\n"
    )
    first, second = convert({"slue-voxpopuli_dev.tsv": table})
    assert first[1:] == (
        "dev/a.ogg",
        None,
        None,
        None,
        "in <PLACE> malta </PLACE> 's law, <WHEN> today </WHEN>",
    )
    assert second[4:] == ("7", "no")


def test_the_metrics_of_slue_and_slurp():
    reference = {"1": from_inline("<a> new york </a> <b> six </b>"), "2": from_inline("<a> rome </a>")}
    found = {"1": from_inline("<b> Six. </b> <a> new yorks </a> <c> x </c>")}
    assert slue_scores(reference, found) == pytest.approx({"f1": 100 / 3, "label_f1": 200 / 3})
    words, characters = 2 * (1 + 1 / 2) + 1, 2 * (1 / 4 + 1 / 9) + 1
    assert slurp_scores(reference, found)["slu_f1"] == pytest.approx(800 / (8 + words + characters))


def test_segment_cuts_a_long_result_into_clips_that_hold_their_words(cli, tmp_path):
    line = result(" ".join([MAYOR] * 9), audio=tmp_path / "a.wav")
    speechner.write_manifest(tmp_path / "long.jsonl", [line])
    cli(
        "convert",
        tmp_path / "long.jsonl",
        "--segment",
        "--max-seconds=10",
        "--output",
        tmp_path / "cut.jsonl",
    )
    parts = speechner.read_manifest(tmp_path / "cut.jsonl")
    assert " ".join(part.tagged for part in parts) == line.tagged and len(parts) == 5
    for part in parts:
        assert (
            part.offset < part.words[0].start
            and part.words[-1].end < part.offset + part.duration <= part.offset + 10
        )
        assert part.text.endswith("parlé.")


@given(transcript=transcripts(length=20))
def test_no_cut_falls_inside_an_entity(transcript):
    parts = [transcript.sliced(*span) for span in pieces(transcript, lambda first, stop: stop - first <= 3)]
    assert sum(len(part.entities) for part in parts) == len(transcript.entities)
    assert [token for part in parts for token in part.tokens] == transcript.tokens
    assert all(len(part.words) <= 3 or part.entities[0].span == (0, len(part.words)) for part in parts)

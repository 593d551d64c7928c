"""A result that cannot be trusted masks more, with a warning, or is refused."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from praatio import textgrid
from speech import ffmpeg, noise, write_wav

import speechner
from speechner.annotation.inline import from_inline
from speechner.annotation.tokens import from_text
from speechner.corpora.formats import read_labelled
from speechner.export.files import write_results

RATE = 16_000
NAMED = "Bonjour <pers.ind> Marie Dupont </pers.ind> habite ici"
SPACED = [(0.5, 1), (2, 2.5), (2.5, 3), (4, 4.5), (4.5, 5)]


def record(tagged=NAMED, times=None, heard=None, **fields):
    """A result line, by default with a word each half second. `heard` is its text before correction."""
    tokens = (from_text(heard) if heard else from_inline(tagged)).tokens
    times = times or [(1 + rank / 2, 1.5 + rank / 2) for rank in range(len(tokens))]
    words = [
        {"word": token} | dict(zip(("start", "end"), own or (), strict=False))
        for token, own in zip(tokens, times, strict=True)
    ]
    return {"id": "s", "audio_filepath": "a.wav", "duration": 8, "tagged": tagged, "words": words} | fields


def silences(path):
    """The stretches of 50 ms or more in which every sample is zero."""
    samples, rate = soundfile.read(path, always_2d=True)
    edges = np.flatnonzero(np.diff(np.r_[False, ~samples.any(axis=1), False])).reshape(-1, 2) / rate
    return [(round(start, 2), round(end, 2)) for start, end in edges.tolist() if end - start >= 0.05]


@pytest.fixture
def redact(cli, tmp_path):
    write_wav(tmp_path / "a.wav", noise(8, 0.1))

    def run(result, *options, audio="a.wav", status=0):
        if isinstance(result, dict | list):
            lines = [result] if isinstance(result, dict) else result
            (result := tmp_path / "r.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        given = ["--result", result, "--output", tmp_path / "o.wav", *options]
        done = cli("redact", tmp_path / audio, *given, status=status)
        assert (tmp_path / "o.wav").exists() == (status == 0)
        done.silences = None if status else silences(tmp_path / "o.wav")
        return done

    return run


def test_a_sound_result_masks_its_names_alone_and_gives_no_warning(redact):
    run = redact(record(times=SPACED))
    assert run.silences == [(1.9, 3.1)] and "warning" not in run.stderr


@pytest.mark.parametrize(
    ("tagged", "shown"),
    [
        ("<pers.ind> <title> madame </title> Dupont </pers.ind> et madame Dupont", "# et madame #"),
        (
            "<pers.ind> Wei Li </pers.ind> parle et Li répond puis wei et li",
            "# parle et # répond puis # et #",
        ),
        ("<pers.ind> <name.first> Marie </name.first> dupont </pers.ind> et dupont", "# et #"),
        ("<pers.ind> Marie dupont </pers.ind> et Dupont", "# et #"),
        ("<pers.ind> Minh Le </pers.ind> voit le juge et Le", "# voit le juge et #"),
        ("<pers.ind> Ben </pers.ind> et ben", "# et #"),
        ("<pers.ind> Lecœur </pers.ind> et lecoeur", "# et #"),
        ("<pers.ind> marie dupont </pers.ind> et dupond", "# et #"),
        ("<pers.ind> J. Li </pers.ind> dit j' arrive", "# dit j' arrive"),
        ("<org.ent> <kind> société </kind> Total </org.ent> et total en société", "# et # en société"),
        ("<org.ent> la poste </org.ent> ou une poste", "# ou une #"),
    ],
)
def test_a_repeat_is_masked_however_short_or_plain(redact, tagged, shown):
    run = redact(record(tagged), "--types=pers,org")
    assert run.stdout.replace("[pers.ind]", "#").replace("[org.ent]", "#") == shown + "\n"
    assert len(run.silences) == shown.count("#")


@pytest.mark.parametrize(
    ("times", "masked", "cause"),
    [
        ([(1, 1.5), None, (1.5, 2), (2, 2.5)], (0.9, 2.1), "no time of its own"),
        ([(1, 1.5), None, (3, 3.5), (3.5, 4)], (1.4, 3.1), "no time of its own"),
        ([(1, 1.5), (1.5, 1.5), (1.5, 2), (2, 2.5)], (0.9, 2.1), "too little time"),
        ([(1, 1.5), (1.5, 1.501), (1.501, 2), (2, 2.5)], (0.9, 2.1), "too little time"),
        ([(1, 1.5), (2.4, 1.8), (3, 3.5), (3.5, 4)], (1.4, 3.1), "ends before it starts"),
        ([(1, 1.5), (6, 6.5), (2, 2.5), (2.5, 3)], (1.4, 6.6), "out of order"),
    ],
)
def test_a_name_with_doubtful_times_takes_its_pause_or_its_neighbours(redact, times, masked, cause):
    run = redact(record("Bonjour <pers.ind> Dupont </pers.ind> il habite", times))
    assert run.silences == [masked] and "'Dupont'" in run.stderr and cause in run.stderr


def test_a_name_typed_between_two_words_that_touch_takes_them_too(redact):
    run = redact(record("Bonjour <pers.ind> Dupont </pers.ind> il habite", heard="Bonjour il habite"))
    assert run.silences == [(0.9, 2.1)] and "'Dupont' has no time" in run.stderr


def test_words_that_were_rewritten_together_are_masked_together(redact):
    run = redact(record("oui à <pers.ind> Anna </pers.ind> ici", heard="oui Han na hein ici"))
    assert run.silences == [(1.4, 3.1)] and "guessed" in run.stderr


def test_an_untimed_last_word_is_masked_to_the_end(redact):
    line = record("merci à <pers.ind> Dupont </pers.ind>", [(1, 1.5), (1.5, 2), None], duration=None)
    assert redact(line).silences == [(1.9, 8)]


def test_an_untimed_word_of_whisper_is_masked_to_the_end_of_its_segment(redact, tmp_path):
    words = [{"word": "en", "start": 2.088, "end": 2.328}, {"word": "2019"}]
    content = {"segments": [{"start": 2.088, "end": 3.308, "text": "en 2019", "words": words}]}
    (tmp_path / "paid.json").write_text(json.dumps(content))
    line = tagged_like(tmp_path / "paid.json", "en <time.date.abs> 2019 </time.date.abs>")
    speechner.write_manifest(tmp_path / "paid.jsonl", [line])
    assert redact(tmp_path / "paid.jsonl", "--types=time").silences == [(2.23, 3.41)]


def tagged_like(path, tagged):
    (line,) = read_labelled(path)
    return replace(line, transcript=line.transcript.with_entities(from_inline(tagged).entities))


@pytest.mark.parametrize("name", ["r.jsonl", "a.TextGrid", "a.eaf", "a.ann"])
def test_only_the_segment_of_a_guessed_name_is_masked_whatever_the_format(redact, name, tmp_path):
    texts = ["Bonjour à tous", "Dupont est venu ce matin", "et puis voilà"]
    segments = [{"start": 2 * rank, "end": 2 * rank + 2, "text": text} for rank, text in enumerate(texts)]
    (tmp_path / "w.json").write_text(json.dumps({"segments": segments}))
    line = tagged_like(
        tmp_path / "w.json", " ".join(texts).replace("Dupont", "<pers.ind> Dupont </pers.ind>")
    )
    write_results([line], tmp_path / name)
    run = redact(tmp_path / name)
    assert run.silences == [(1.9, 4.1)] and "'Dupont' has times that were guessed" in run.stderr


def test_a_line_that_was_cut_from_a_segment_masks_all_of_that_segment(redact):
    line = record(offset=1, duration=2.5)
    for word in line["words"]:
        word |= {"guessed": True, "within": [0.2, 9]}
    assert redact(line).silences == [(0.1, 8)]


def test_a_run_of_guessed_words_that_names_no_segment_is_masked_whole(redact):
    line = record()
    for word in line["words"][:4]:
        word["guessed"] = True
    assert redact(line).silences == [(0.9, 3.1)]


def test_times_shared_out_by_letters_are_recognised_without_a_mark(redact):
    edges = [0, 1.286, 1.929, 2.786, 3.643, 4.5, 4.929, 6, 6.5, 7.25]
    tagged = "<pers.ind> Dupont </pers.ind> est venu nous voir ce matin il part"
    run = redact(record(tagged, list(pairwise(edges))))
    assert run.silences == [(0, 6.1)] and "guessed" in run.stderr


@pytest.mark.parametrize("fields", [{"recogniser": "nvidia/parakeet-tdt-0.6b-v3"}, {}])
def test_parakeets_frames_get_more_room_and_more_still_in_a_pause(redact, fields):
    times = [(1.04, 1.6), (1.6, 2), (2, 2.56), (4, 4.4), (4.4, 4.72)]
    run = redact(record(times=times, **fields))
    assert run.silences == [(1.42, 2.98)] and "warning" not in run.stderr


@pytest.mark.parametrize("name", ["a.TextGrid", "a.eaf", "again.jsonl"])
def test_an_interval_that_the_user_widened_is_masked_as_widened(cli, redact, name, tmp_path):
    (tmp_path / "r.jsonl").write_text(json.dumps(record(times=SPACED)))
    cli("convert", tmp_path / "r.jsonl", "--output", path := tmp_path / "wide.TextGrid")
    grid = textgrid.openTextgrid(path, False)
    grid.getTier("entities 1").insertEntry((1.2, 4.2, "pers.ind"), "replace", "silence")
    grid.save(path, "long_textgrid", True)
    cli("convert", path, "--output", tmp_path / name)
    assert redact(path).silences == redact(tmp_path / name).silences == [(1.1, 4.3)]


def test_the_offset_of_an_elan_file_is_that_of_the_recording_being_masked(cli, redact, tmp_path):
    (tmp_path / "r.jsonl").write_text(json.dumps(record(duration=4)))
    cli("convert", tmp_path / "r.jsonl", "--output", path := tmp_path / "a.eaf")
    (tmp_path / "a.mp4").touch()
    video = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.mp4" RELATIVE_MEDIA_URL="./a.mp4" TIME_ORIGIN="500"/>'
    path.write_text(
        path.read_text().replace("<MEDIA_DESCRIPTOR", f'{video}<MEDIA_DESCRIPTOR TIME_ORIGIN="4000"')
    )
    run = redact(path)
    assert run.silences == [(5.4, 6.6)] and "0.00 to 4.00 s" in run.stderr


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (record(offset=4, duration=3), "must count from the start of the recording"),
        (record(duration=2), "must count from the start of the recording"),
        (record(duration=600), "is it this recording's?"),
        (record(times=[*SPACED[:4], (50, 51)], duration=None), "is it this recording's?"),
        (record(words=[]), "no word times"),
        ([record(audio_filepath="b.wav"), record(id="t", audio_filepath="c.wav")], "clearly that of"),
        (
            [record(), record(id="t", audio_filepath="b.wav"), record(id="u", audio_filepath=None)],
            "these lines name none: u",
        ),
    ],
)
def test_a_result_that_cannot_be_this_recordings_is_refused(redact, result, cause):
    assert cause in redact(result, status=1).stderr


def test_a_line_that_names_no_recording_is_masked_with_the_others(redact):
    later = record("et <pers.ind> Paul </pers.ind>", [(5, 5.5), (5.5, 6)], id="t", offset=4, duration=4)
    run = redact([record(duration=4), later | {"audio_filepath": None}])
    assert run.silences == [(1.4, 2.6), (5.4, 6.1)] and "name no recording" in run.stderr


@pytest.mark.parametrize(
    ("result", "warning"),
    [
        (record(duration=4), "from 4.00 to 8.00 s"),
        (record(partial=True), "partial"),
        (record(channel=2), "channel 2 only"),
        (record(audio_filepath="other/a.wav"), "is the result of"),
        ([record(), record(id="t", audio_filepath="b.wav")], "b.wav"),
        ([record(id=name, audio_filepath=None) for name in "ab"], "left out: b"),
        ([record(id=name, audio_filepath=None) for name in "xy"], "several recordings (x, y)"),
        (record(f"{NAMED} <PER> Paul </PER>"), "the label PER is not masked ('Paul')"),
        (record(f"{NAMED} <pres.ind> Paul </pres.ind>"), "the label pres.ind is not masked"),
        (record(f"{NAMED} <name.first> Paul </name.first>"), "the label name.first is not masked"),
    ],
)
def test_what_is_not_covered_is_named(redact, result, warning, tmp_path):
    (tmp_path / "other").mkdir()
    write_wav(tmp_path / "other/a.wav", noise(8, 0.2))
    run = redact(result)
    assert run.silences == [(1.4, 2.6)] and warning in run.stderr


def test_sound_that_starts_late_is_masked_at_the_players_times(redact, tmp_path):
    picture = [
        "-f",
        "lavfi",
        "-i",
        "color=s=16x16:r=1:d=8",
        "-itsoffset",
        1,
        "-t",
        7,
        "-i",
        tmp_path / "a.wav",
    ]
    ffmpeg(*picture, "-c:v", "mpeg4", "-c:a", "pcm_s16le", tmp_path / "a.mkv")
    assert redact(record(times=SPACED), audio="a.mkv").silences == [(0, 1), (1.9, 3.1)]


def test_one_track_of_several_is_masked_and_the_others_are_named(redact, tmp_path):
    sources = ["-i", tmp_path / "a.wav", "-i", write_wav(tmp_path / "loud.wav", noise(8, 0.3))]
    ffmpeg(*sources, "-map", 0, "-map", 1, "-c:a", "pcm_s16le", tmp_path / "a.mka")

    def level():
        return pytest.approx(soundfile.read(tmp_path / "o.wav")[0][:RATE].std(), abs=0.02)

    assert "is for track 2" in redact(record(track=2), "--track=1", audio="a.mka", status=1).stderr
    assert "--track" in redact(record(), audio="a.mka").stderr and level() == 0.1
    assert redact(record(), "--track=2", audio="a.mka").silences == [(1.4, 2.6)] and level() == 0.3
    assert redact(record(track=2), audio="a.mka").silences == [(1.4, 2.6)] and level() == 0.3


def test_no_file_of_the_users_is_lost(cli, redact, tmp_path):
    other = write_wav(tmp_path / "b.wav", noise(1)).read_bytes()
    (tmp_path / "o.wav.txt").write_text("my notes")
    redact([record(), record(id="t", audio_filepath="b.wav")])
    assert "my notes" in {path.read_text() for path in tmp_path.glob("o.wav*") if path.name != "o.wav"}
    start = ["redact", tmp_path / "a.wav", "--result"]
    assert (
        "also an input" in cli(*start, tmp_path / "r.jsonl", "--output", tmp_path / "b.wav", status=2).stderr
    )
    write_results(speechner.read_manifest(tmp_path / "r.jsonl")[:1], tmp_path / "k.ann")
    outputs = ["--output", tmp_path / "p.wav", "--transcript", tmp_path / "k.txt"]
    assert "also an input" in cli(*start, tmp_path / "k.ann", *outputs, status=2).stderr
    assert (tmp_path / "b.wav").read_bytes() == other and not (tmp_path / "p.wav").exists()


_WITH_LITTLE_ROOM = """
import resource, sys
from pathlib import Path
from speechner.audio.masking import write_masked
from speechner.errors import SpeechnerError

folder, (_, most) = Path(sys.argv[1]), resource.getrlimit(resource.RLIMIT_FSIZE)
for suffix in ("wav", "flac", "mp3", "m4a", "opus"):
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    write_masked(folder / "a.wav", whole := folder / f"whole.{suffix}", [], False)
    for room in (1000, whole.stat().st_size - 10):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, most))
        try:
            write_masked(folder / "a.wav", folder / f"o.{suffix}", [], False)
        except SpeechnerError as error:
            print(error)
"""


def test_a_disk_with_no_room_is_named_as_the_cause(tmp_path):
    pytest.importorskip("resource")
    write_wav(tmp_path / "a.wav", noise(2, 0.1))
    command = [sys.executable, "-c", _WITH_LITTLE_ROOM, tmp_path]
    messages = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [message.rpartition(": ")[2] for message in messages] == ["File too large"] * 10
    assert not list(tmp_path.glob("o.*"))

"""Late sound, holes, several tracks, joined files and absurd headers, in media that ffmpeg makes."""

import struct
import tracemalloc

import av
import numpy as np
import pytest
from speech import ffmpeg, noise, silence, tone, write_wav

from speechner.audio.reading import SAMPLE_RATE, AudioReader, Recording, duration_of, read_samples
from speechner.errors import SpeechnerError

CODECS = {
    "aac.mp4": "-c:v mpeg4 -c:a aac",
    "fragments.mp4": "-c:v mpeg4 -c:a aac -movflags frag_keyframe+empty_moov+delay_moov",
    "flac.mkv": "-c:v mpeg4 -c:a flac",
    "ac3.mkv": "-c:v mpeg4 -c:a ac3 -ar 32000 -ac 6",
    "opus.webm": "-c:v libvpx -c:a libopus",
    "mp2.ts": "-c:v mpeg2video -c:a mp2 -ar 48000 -output_ts_offset 5000 -pes_payload_size 0",
    "aac.flv": "-c:v flv -c:a aac",
    "wma.wmv": "-c:v wmv2 -c:a wmav2",
}


def picture(seconds):
    return "-f", "lavfi", "-i", f"color=s=32x32:r=5:d={seconds}"


@pytest.fixture(scope="module")
def beeps(tmp_path_factory):
    """Four seconds, with a beep at 1 s and at 3 s."""
    sound = np.concatenate([silence(1), tone(0.3), silence(1.7), tone(0.3), silence(0.7)])
    return write_wav(tmp_path_factory.mktemp("beeps") / "beeps.wav", sound)


def heard(path, offset=0.0, **options):
    """The times in the file at which the beeps start. The file must not count as damaged."""
    reader = AudioReader(Recording(path, offset, **options))
    loud = np.flatnonzero(np.abs(np.concatenate(list(reader))) > 0.1) / SAMPLE_RATE
    assert not reader.partial
    return (offset + loud[np.diff(loud, prepend=-1) > 0.2]).tolist()


def about(*times):
    return pytest.approx(list(times), abs=0.07)


def with_hole(seconds):
    return "-af", f"asetnsamples=256,asetpts='PTS+gte(T,2)*{seconds}/TB'"


# FFmpeg probes only the first seconds of a file, so a long delay takes another path.
@pytest.mark.parametrize(("name", "delay"), [("aac.mp4", 4), ("mp2.ts", 4), *((name, 40) for name in CODECS)])
def test_sound_that_starts_late_keeps_its_time(beeps, tmp_path, name, delay):
    path = tmp_path / name
    ffmpeg(*picture(delay + 7), "-itsoffset", delay, "-i", beeps, *CODECS[name].split(), path)
    for offset in (0, 2, delay + 0.5):
        assert heard(path, offset) == about(delay + 1, delay + 3)
    assert heard(path, delay + 2.5) == about(delay + 3)
    # FFmpeg gives the length of the picture for fragments that its probe did not reach.
    assert duration_of(path) == pytest.approx(delay + (7 if name == "fragments.mp4" else 4), abs=0.2)


@pytest.mark.parametrize("name", CODECS)
def test_a_hole_is_silence(beeps, tmp_path, name):
    path = tmp_path / name
    ffmpeg(*picture(20), "-i", beeps, *with_hole(15), *CODECS[name].split(), path)
    assert heard(path) == about(1, 18)
    for offset in (1.6, 9, 17.7):
        assert heard(path, offset) == about(18)
    assert np.array_equal(read_samples(path, 5, 2), silence(2))


@pytest.mark.parametrize("name", ["a.ts", "a.mka", "a.m4a"])
def test_a_clock_that_starts_late_counts_from_its_start(beeps, tmp_path, name):
    ffmpeg("-i", beeps, "-c:a", "aac", "-ar", 48000, "-output_ts_offset", 3000, tmp_path / name)
    assert heard(tmp_path / name) == about(1, 3)
    assert heard(tmp_path / name, 2.5) == about(3)


def test_what_an_edit_list_cuts_is_not_read(beeps, tmp_path):
    ffmpeg(*picture(4), "-i", beeps, *CODECS["aac.mp4"].split(), tmp_path / "whole.mp4")
    ffmpeg("-ss", 1.6, "-i", tmp_path / "whole.mp4", "-c", "copy", tmp_path / "cut.mp4")
    assert heard(tmp_path / "cut.mp4") == heard(tmp_path / "cut.mp4", 1.1) == about(1.4)


def test_sound_that_runs_ahead_of_its_timestamps_does_not_drift(tmp_path):
    sound = write_wav(tmp_path / "a.wav", np.concatenate([silence(50), tone(0.3), silence(1)]))
    ffmpeg("-i", sound, "-af", "asetpts=PTS*0.98", "-c:a", "pcm_s16le", tmp_path / "a.mka")
    assert heard(tmp_path / "a.mka") == pytest.approx([49], abs=0.11)


@pytest.mark.parametrize(
    ("name", "second_clock"), [("a.ts", 0), ("a.ts", 20_000), ("a.opus", 0), ("a.ogg", 0)]
)
def test_joined_streams_play_one_after_the_other(beeps, tmp_path, name, second_clock):
    parts = []
    for clock in (0, second_clock):
        ffmpeg("-i", beeps, "-ar", 48000, "-output_ts_offset", clock, tmp_path / name)
        parts.append((tmp_path / name).read_bytes())
    (tmp_path / name).write_bytes(b"".join(parts))
    assert heard(tmp_path / name) == about(1, 3, 5, 7)
    assert heard(tmp_path / name, 2.5) == about(3, 5, 7)
    assert duration_of(tmp_path / name) == pytest.approx(8, abs=0.1)


def test_a_huge_hole_takes_no_memory_and_an_endless_one_is_refused(beeps, tmp_path):
    ffmpeg("-i", beeps, *with_hole(3600), "-c:a", "flac", tmp_path / "long.mka")
    tracemalloc.start()
    seconds = sum(map(len, AudioReader(Recording(tmp_path / "long.mka")))) / SAMPLE_RATE
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert seconds == pytest.approx(3604, abs=0.1) and peak < 20e6
    assert heard(tmp_path / "long.mka", 3600) == about(3603)
    ffmpeg("-i", beeps, *with_hole(10**7), "-c:a", "flac", tmp_path / "endless.mka")
    with pytest.raises(SpeechnerError, match="over 12 hours without sound"):
        read_samples(tmp_path / "endless.mka")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_other_tracks_are_named_and_can_be_picked(beeps, tmp_path, name, logged):
    path = tmp_path / name
    inputs = *picture(8), "-i", beeps, "-itsoffset", 2, "-i", beeps, "-map", 0, "-map", 1, "-map", 2
    languages = "-metadata:s:a:0", "language=fra", "-metadata:s:a:1", "language=eng"
    ffmpeg(*inputs, *languages, *CODECS["aac.mp4"].split(), "-ar", 48000, path)
    assert heard(path, track=1) == about(1, 3) and heard(path, track=2) == about(3, 5)
    assert duration_of(path, 2) == pytest.approx(6, abs=0.1) and not logged()
    assert heard(path) == about(1, 3)
    assert logged() == [
        f"{path} has 2 sound tracks: 1 (fra), 2 (eng). Only track 1 is read: pick another with --track"
    ]
    for offset in (1, 2, 3):
        read_samples(path, offset, 0.5)
    assert len(logged()) == 2


@pytest.mark.parametrize("track", [0, 2])
def test_a_missing_track_is_refused(beeps, track):
    with pytest.raises(SpeechnerError, match=f"no track {track}; it has 1 sound track"):
        read_samples(beeps, track=track)


@pytest.mark.parametrize(
    "options", ["", "-q:a 9", "-write_id3v1 1 -metadata title=x", "-write_xing 0", "cover"]
)
def test_joined_mp3_files_are_whole(beeps, tmp_path, options):
    arguments = options.split()
    if options == "cover":
        (tmp_path / "cover.gray").write_bytes(np.random.default_rng(0).bytes(200 * 200))
        cover = "-f", "rawvideo", "-pix_fmt", "gray", "-s", "200x200", "-i", tmp_path / "cover.gray"
        arguments = *cover, "-map", 0, "-map", 1, "-c:v", "png"
    ffmpeg("-i", beeps, *arguments, "-ar", 44100, tmp_path / "a.mp3")
    (tmp_path / "joined.mp3").write_bytes(2 * (tmp_path / "a.mp3").read_bytes())
    # The second file starts where FFmpeg's own timestamps put its last four seconds.
    with av.open(tmp_path / "joined.mp3") as container:
        end = max(packet.pts * packet.time_base for packet in container.demux(audio=0) if packet.size)
    assert heard(tmp_path / "joined.mp3") == about(1, 3, end - 3.02, end - 1.02)
    assert duration_of(tmp_path / "joined.mp3") == pytest.approx(float(end), abs=0.07)


def test_damage_inside_an_mp3_is_still_reported(beeps, tmp_path):
    ffmpeg("-i", beeps, "-ar", 44100, tmp_path / "a.mp3")
    data = (tmp_path / "a.mp3").read_bytes()
    (tmp_path / "a.mp3").write_bytes(data[:9000] + b"\x55" * 3000 + data[12_000:])
    reader = AudioReader(Recording(tmp_path / "a.mp3"))
    assert list(reader) and reader.partial


@pytest.mark.parametrize(
    ("rate", "channels", "cause"),
    [
        (999_999_937, 1, "999,999,937 Hz"),
        (1, 1, " 1 Hz"),
        (0, 1, " 0 Hz"),
        (16000, 500, "500 channels"),
        (16000, 65535, "65,535 channels"),
    ],
)
@pytest.mark.parametrize("reading", [heard, read_samples, duration_of])
def test_an_absurd_header_is_refused(tmp_path, rate, channels, cause, reading):
    data = bytearray(write_wav(tmp_path / "a.wav", noise(1)).read_bytes())
    struct.pack_into("<HI", data, data.index(b"fmt ") + 10, channels, rate)
    (tmp_path / "a.wav").write_bytes(data)
    with pytest.raises(SpeechnerError, match=rf"a\.wav: its header states .*{cause}"):
        reading(tmp_path / "a.wav")


def test_an_absurd_rate_is_refused_in_any_format(tmp_path):
    (tmp_path / "a.au").write_bytes(struct.pack(">4s5I", b".snd", 24, 2000, 3, 1, 1) + bytes(2000))
    with pytest.raises(SpeechnerError, match="a rate of 1 Hz"):
        read_samples(tmp_path / "a.au")


def test_tags_that_are_not_utf_8_do_no_harm(beeps, tmp_path, logged):
    path, titles = tmp_path / "a.mka", ("-metadata", "title=Caf#", "-metadata:s", "title=Caf#")
    ffmpeg("-i", beeps, "-map", 0, "-map", 0, *titles, "-c", "copy", path)
    path.write_bytes(path.read_bytes().replace(b"Caf#", "Café".encode("latin-1")))
    assert heard(path) == about(1, 3) and b"2 sound tracks" in logged()[0].encode()

import socket
import struct
import sys

import numpy as np
import pytest
import soundfile
from speech import ffmpeg, noise, run_program, silence, speak, write_wav

from speechner.audio.reading import SAMPLE_RATE, AudioReader, Recording, audio_files, read_samples
from speechner.errors import SpeechnerError, UsageError

PICTURE = "-f lavfi -i color=s=32x32:r=2:d=8 -c:v mpeg4"
FORMATS = {
    "mu-law.wav": "-ar 8000 -c:a pcm_mulaw",
    "unsigned.wav": "-c:a pcm_u8",
    "stereo.wav": "-ar 44100 -ac 2",
    "24-bit.wav": "-ar 48000 -c:a pcm_s24le",
    "float.wav": "-c:a pcm_f32le",
    "broadcast.wav": "-write_bext 1",
    "rf64.wav": "-rf64 always",
    "surround.wav": "-ac 8",
    "a.flac": "-ar 22050",
    "a.mp3": "-ar 44100",
    "a.m4a": "-ar 44100 -movflags faststart",
    "a.opus": "",
    "a.ogg": "",
    "a.webm": "-ar 48000",
    "video.mp4": PICTURE,
    "video.mkv": f"{PICTURE} -c:a flac",
    "Réunion d'été 2.WAV": "",
}


@pytest.fixture(scope="module")
def samples():
    return speak("La maire de Lille, Martine Aubry, a parlé mardi devant le conseil.")


@pytest.fixture(scope="module")
def original(samples, tmp_path_factory):
    return write_wav(tmp_path_factory.mktemp("formats") / "original.wav", samples)


def converted(original, name):
    path = original.with_name(name)
    if not path.exists():
        ffmpeg("-i", original, *FORMATS[name].split(), path)
    return path


def read(source, **options):
    reader = AudioReader(Recording(source, **options))
    return np.concatenate([silence(0), *reader]), reader


def likeness(first, second):
    count = min(len(first), len(second))
    return np.corrcoef(first[:count], second[:count])[0, 1]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_sound(original, samples, name):
    path = converted(original, name)
    result, reader = read(path)
    assert result.dtype == np.float32
    assert reader.duration == pytest.approx(len(samples) / SAMPLE_RATE, abs=0.07)
    assert not reader.partial
    assert likeness(result, samples) > 0.95
    assert likeness(read_samples(path), result) > 0.9999


@pytest.mark.parametrize(
    "name", ["float.wav", "stereo.wav", "a.flac", "a.mp3", "a.m4a", "a.opus", "video.mp4"]
)
@pytest.mark.parametrize("offset", [0.5, 2.5])
def test_a_segment_is_that_part_of_the_whole(original, name, offset):
    path = converted(original, name)
    part = read_samples(path, offset, 1.0)
    assert len(part) == SAMPLE_RATE
    assert likeness(part, read_samples(path)[int(offset * SAMPLE_RATE) :]) > 0.99


def test_sphere(original, samples, tmp_path):
    run_program("sox", original, tmp_path / "a.sph")
    result, reader = read(tmp_path / "a.sph")
    assert np.allclose(result, samples, atol=1e-4)
    assert not reader.partial


@pytest.mark.parametrize("gains", [(1, 0), (0, 1), (1, -1), (1, 1)])
def test_silent_and_opposed_channels_lose_nothing(samples, tmp_path, gains):
    path = write_wav(tmp_path / "a.wav", np.outer(samples, gains))
    assert np.allclose(read(path)[0], samples, atol=1e-4)
    assert np.allclose(read_samples(path), samples, atol=1e-4)


def test_channels_are_mixed_or_picked(samples, tmp_path):
    other = noise(len(samples) / SAMPLE_RATE, 0.1)
    path = write_wav(tmp_path / "a.wav", np.stack([samples, other], axis=1))
    assert np.allclose(read(path)[0], (samples + other) / 2, atol=1e-4)
    assert np.allclose(read(path, channel=2)[0], other, atol=1e-4)
    assert np.allclose(read_samples(path, channel=1), samples, atol=1e-4)
    for channel in (0, 3):
        with pytest.raises(SpeechnerError, match=rf"a\.wav: no channel {channel}; it has channels 1 to 2"):
            read(path, channel=channel)


@pytest.mark.parametrize("size", [0, 1000, 10_000_000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_wrong_length_in_the_header_is_ignored(original, samples, tmp_path, size):
    data = bytearray(original.read_bytes())
    struct.pack_into("<I", data, data.index(b"data") + 4, size)
    (tmp_path / "a.wav").write_bytes(data)
    result, reader = read(tmp_path / "a.wav")
    assert len(result) == len(read_samples(tmp_path / "a.wav")) == len(samples)
    assert not reader.partial


def test_a_chunk_after_the_samples_is_not_sound(original, samples, tmp_path):
    (tmp_path / "a.wav").write_bytes(original.read_bytes() + b"LIST" + struct.pack("<I", 400) + b"x" * 400)
    assert len(read(tmp_path / "a.wav")[0]) == len(samples)


def test_an_mp3_that_states_no_length_is_not_partial(samples, tmp_path):
    quiet_start = write_wav(tmp_path / "a.wav", np.concatenate([silence(5), samples]))
    ffmpeg("-i", quiet_start, "-q:a", 2, "-write_xing", 0, tmp_path / "a.mp3")
    assert not read(tmp_path / "a.mp3")[1].partial


def test_a_rate_that_changes_within_the_file(original, samples, tmp_path):
    for rate in (16000, 44100):
        ffmpeg("-i", original, "-ar", rate, "-write_xing", 0, "-id3v2_version", 0, tmp_path / f"{rate}.mp3")
    (tmp_path / "a.mp3").write_bytes(
        (tmp_path / "16000.mp3").read_bytes() + (tmp_path / "44100.mp3").read_bytes()
    )
    assert read(tmp_path / "a.mp3")[1].duration == pytest.approx(2 * len(samples) / SAMPLE_RATE, abs=0.3)


@pytest.mark.parametrize("name", ["stereo.wav", "rf64.wav", "a.flac", "a.mp3", "a.m4a", "a.opus", "a.webm"])
def test_a_truncated_file_is_read_and_marked(original, samples, tmp_path, name):
    data = converted(original, name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 2 // 3])
    result, reader = read(tmp_path / name)
    assert reader.partial
    assert 0.3 * len(samples) < len(result) < 0.8 * len(samples)
    assert likeness(result, samples) > 0.9
    assert not read(tmp_path / name, duration=0.5)[1].partial
    with pytest.raises(SpeechnerError, match="past the end"):
        read_samples(tmp_path / name, 0, len(samples) / SAMPLE_RATE)


@pytest.mark.parametrize("count", [0, 1, 480])
@pytest.mark.parametrize("rate", [16000, 44100])
def test_next_to_no_samples(tmp_path, count, rate):
    path = write_wav(tmp_path / "a.wav", np.zeros(count), rate)
    result, reader = read(path)
    assert len(result) == len(read_samples(path)) <= count
    assert not reader.partial


@pytest.mark.parametrize("reading", [read, read_samples])
def test_a_bad_file_is_named_with_its_cause(original, tmp_path, reading):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "folder.wav").mkdir()
    (tmp_path / "text.wav").write_text("Ceci n'est pas un son.\n" * 50)
    (tmp_path / "text.mp3").write_text("Ceci n'est pas un son.\n" * 50)
    write_wav(tmp_path / "nan.wav", np.array([0.1, np.nan] * 100), subtype="FLOAT")
    ffmpeg(*PICTURE.split(), tmp_path / "mute.mp4")
    causes = {
        "missing.wav": "No such file",
        "empty.wav": "empty",
        "folder.wav": "not a regular file",
        "text.wav": "not an audio",
        "text.mp3": "not an audio",
        "nan.wav": "NaN",
        "mute.mp4": "no audio track",
    }
    for name, cause in causes.items():
        with pytest.raises(SpeechnerError, match=rf"^[^\n]*{name}: [^\n]*{cause}[^\n]*$"):
            reading(tmp_path / name)


@pytest.mark.parametrize("name", ["float.wav", "a.flac", "a.mp3", "a.opus"])
@pytest.mark.parametrize(("offset", "duration"), [(60, None), (60, 1), (1, 60)])
@pytest.mark.parametrize("reading", [read, read_samples])
def test_a_segment_past_the_end_is_refused(original, name, offset, duration, reading):
    with pytest.raises(SpeechnerError, match=rf"{name}: the segment .* is past the end, at \d\.\d\d s"):
        reading(converted(original, name), offset=offset, duration=duration)


def test_a_rounded_duration_is_accepted(original, samples):
    assert len(read_samples(original, 0, len(samples) / SAMPLE_RATE + 0.05)) == len(samples)


def test_neither_a_name_nor_a_playlist_opens_a_connection(original, samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n{address}\n#EXT-X-ENDLIST\n"
        (tmp_path / "list.m3u8").write_text(playlist)
        for name in (address, "list.m3u8"):
            with pytest.raises(SpeechnerError):
                read(name)
        with pytest.raises(BlockingIOError):
            server.accept()
    (tmp_path / "concat:take 1.wav").write_bytes(original.read_bytes())
    assert len(read("concat:take 1.wav")[0]) == len(samples)


def test_training_clips_need_no_pyav(original, samples, tmp_path, monkeypatch):
    soundfile.write(tmp_path / "a.flac", samples, SAMPLE_RATE)
    mp3 = converted(original, "a.mp3")
    monkeypatch.setitem(sys.modules, "av", None)
    for path in (original, tmp_path / "a.flac"):
        assert np.allclose(read_samples(path, 1, 1), samples[SAMPLE_RATE : 2 * SAMPLE_RATE], atol=1e-4)
    with pytest.raises(SpeechnerError, match="PyAV"):
        read_samples(mp3)


@pytest.mark.parametrize("dtype", ["int16", "int32", "float32", "float64"])
def test_an_array_gives_the_same_as_its_file(original, dtype):
    path = converted(original, "stereo.wav")
    array, rate = soundfile.read(path, dtype=dtype)
    expected = read(path)[0]
    for layout in (array, array.T, array[:, 0], np.array(array.tolist())):
        assert np.allclose(read(layout, sample_rate=rate)[0], expected, atol=1e-6)
    assert np.allclose(
        read(array, sample_rate=rate, offset=2, duration=1)[0], read_samples(path, 2, 1), atol=1e-6
    )


def test_an_array_needs_its_rate_and_a_sound_shape():
    with pytest.raises(UsageError, match="sample_rate"):
        Recording(silence(1))
    for array in (np.zeros((2, 2, 2)), np.zeros((100, 100)), np.array(["a"])):
        with pytest.raises(UsageError):
            read(array, sample_rate=SAMPLE_RATE)


def test_a_folder_gives_its_visible_recordings_in_order(tmp_path):
    folder = tmp_path / ".inside a hidden folder"
    for name in ["b.WAV", "a/z.mp3", "a/._z.mp3", ".git/x.wav", "notes.txt", "c.wav/d.mp4"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    assert audio_files(folder) == [folder / "a/z.mp3", folder / "b.WAV", folder / "c.wav/d.mp4"]

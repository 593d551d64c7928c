"""What comes out of the pages' player, compared with the source. The player's own clock proves nothing."""

from dataclasses import replace

import numpy as np
import pytest
from browsers import place_of, place_played, served, unique_sound
from firefox import firefox
from playwright.sync_api import expect
from results import result
from speech import ffmpeg, silence, write_wav

from speechner.annotation.transcript import concatenate
from speechner.audio.reading import SAMPLE_RATE, audio_files, read_samples
from speechner.export.files import write_results
from speechner.export.formats import formatted
from speechner.export.pages import sources

SECONDS = 12
SOUND = unique_sound(SECONDS)
NAME = '[data-label="pers.ind"]'


def line_with_names(audio, times, name="u1", duration=SECONDS, **fields):
    """A result in which a click on each name should play from one of `times`."""
    one = result("<pers.ind> Lina Morvan </pers.ind> parle.", name, audio, step=1)
    # The name starts at 1 s, and the player starts 50 ms before it.
    transcript = concatenate([one.transcript.shifted(time - 0.95) for time in times])
    return replace(one, transcript=transcript, duration=duration, **fields)


def at(seconds):
    return pytest.approx(seconds, abs=0.02)


def played(page, rank, source=SOUND):
    return place_played(page, page.locator(NAME).nth(rank).click, source)


@pytest.fixture
def nothing_embedded(monkeypatch):
    """Short recordings then take the way of long ones."""
    monkeypatch.setattr(sources, "MAX_EMBEDDED_SECONDS", 0)


@pytest.fixture
def wav(tmp_path):
    return write_wav(tmp_path / "talk #1 é.wav", SOUND)


def test_sixteen_minutes_of_mp3_at_a_variable_rate_play_the_right_sound(open_page, tmp_path, logged):
    # Silence takes few bytes, so a time cannot be told from a place in the file.
    source = np.concatenate([silence(700), SOUND, silence(236), unique_sound(SECONDS, seed=1)])
    ffmpeg("-i", write_wav(tmp_path / "a.wav", source[::2], 8000), "-q:a", 9, tmp_path / "a.mp3")
    write_results([line_with_names(tmp_path / "a.mp3", [703.21, 951.7], duration=960)], tmp_path / "a.html")
    page = open_page(tmp_path / "a.html")
    assert [played(page, rank, source) for rank in (1, 0)] == [at(951.7), at(703.21)]
    (copy,) = (tmp_path / "speechner-audio").iterdir()
    assert copy not in audio_files(tmp_path)
    assert any("15 minutes" in message and str(copy) in message for message in logged())
    expect(page.locator(".note")).to_have_text(
        f"The sound is not in this page. It is played from {copy.name}."
    )


@pytest.mark.usefixtures("nothing_embedded")
def test_any_format_channel_and_track_plays_the_right_sound(open_page, tmp_path, wav):
    other = write_wav(tmp_path / "other.wav", unique_sound(SECONDS, seed=1))
    late = write_wav(tmp_path / "late.wav", SOUND[3 * SAMPLE_RATE :])
    picture = ["-f", "lavfi", "-i", f"color=size=16x16:rate=1:duration={SECONDS}"]
    made = {
        "ac3.mkv": (["-i", wav, "-c:a", "ac3", "-ar", 32000], {}),
        "late.mp4": ([*picture, "-itsoffset", 3, "-i", late, "-c:v", "mpeg4"], {}),
        "adpcm.wav": (["-i", wav, "-c:a", "adpcm_ms"], {}),
        "windows.wma": (["-i", wav, "-ar", 44100], {}),
        "call.wav": (["-i", other, "-i", wav, "-filter_complex", "amerge"], {"channel": 2}),
        "tracks.mka": (["-i", other, "-i", wav, "-map", 0, "-map", 1, "-c", "copy"], {"track": 2}),
    }
    lines = []
    for name, (arguments, extra) in made.items():
        ffmpeg(*arguments, tmp_path / name)
        lines.append(line_with_names(tmp_path / name, [7.3], name, extra=extra))
    write_results(lines, tmp_path / "a.html")
    page = open_page(tmp_path / "a.html")
    for rank, line in enumerate(lines):
        # Some encoders shift the sound, and the times of a result follow what the recogniser hears.
        source = read_samples(line.audio, **line.extra)
        assert place_of(source[7 * SAMPLE_RATE :: 2][:1600], SOUND) == pytest.approx(7, abs=0.1), line.id
        assert played(page, rank, source) == at(7.3), line.id


def test_a_page_holds_only_the_channel_and_the_stretch_that_were_decoded(open_page, tmp_path):
    other = 3 * unique_sound(SECONDS, seed=1)
    call = write_wav(tmp_path / "call.wav", np.stack([SOUND, other], axis=1), subtype="FLOAT")
    line = line_with_names(call, [5.43, 8.9], offset=4, duration=8, extra={"channel": 1})
    write_results([line], tmp_path / "a.html")
    call.unlink()
    page = open_page(tmp_path / "a.html")
    assert [played(page, rank) for rank in (1, 0)] == [at(8.9), at(5.43)]


@pytest.fixture
def linked(tmp_path, wav, nothing_embedded):
    """A page that links to a WAV file, and to a copy of two stretches of a FLAC file."""
    ffmpeg("-i", wav, flac := tmp_path / "a.flac")
    lines = [
        line_with_names(wav, [6.1]),
        line_with_names(flac, [3.3], "u2", offset=2, duration=4),
        line_with_names(flac, [8.7], "u3", offset=8, duration=4),
    ]
    write_results(lines, tmp_path / "a.html")
    return tmp_path / "a.html"


def test_a_server_without_ranges_plays_the_right_sound(open_page, linked):
    with served(linked.parent) as address:
        page = open_page(f"{address}/a.html")
        assert [played(page, rank) for rank in (0, 2, 1)] == [at(6.1), at(8.7), at(3.3)]


def test_firefox_plays_the_right_sound(linked):
    ffmpeg("-i", linked.with_name("a.flac"), mp3 := linked.with_name("b.mp3"))
    linked.with_name("b.html").write_text("".join(formatted([line_with_names(mp3, [4.4])], "html")), "utf-8")
    clicks = {("a.html", 1): 6.1, ("a.html", 3): 8.7, ("b.html", 1): 4.4}
    with served(linked.parent) as address, firefox() as page:
        for (name, rank), start in clicks.items():
            page.goto(f"{address}/{name}")
            entity = page.locator(f"section:nth-of-type({rank}) {NAME}")
            assert place_played(page, entity.click, SOUND) == at(start)


def test_a_moved_page_names_its_file_and_refuses_another(open_page, linked, wav, tmp_path):
    (tmp_path / "moved").mkdir()
    page = open_page(linked.rename(tmp_path / "moved/a.html"), viewport={"width": 320, "height": 640})
    expect(page.locator("#prompt")).to_have_text(f"The page cannot play {wav.name}. Choose that file:")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    # It has the same name and size.
    page.locator("#chosen").set_input_files(write_wav(tmp_path / "moved" / wav.name, SOUND[::-1]))
    expect(page.locator("#prompt")).to_contain_text("is not the file")
    page.locator("#chosen").set_input_files(wav.rename(tmp_path / "renamed.wav"))
    expect(page.locator("#locate")).to_be_hidden()
    assert played(page, 0) == at(6.1)


@pytest.mark.usefixtures("nothing_embedded")
def test_a_copy_is_made_once_and_a_changed_recording_gets_another(tmp_path, wav):
    def copies():
        write_results([line_with_names(wav, [1], extra={"channel": 1})], tmp_path / "a.html")
        return {path.name: path.stat().st_ino for path in (tmp_path / "speechner-audio").iterdir()}

    write_wav(wav, SOUND, subtype="FLOAT")
    first = copies()
    assert len(first) == 1 and copies() == first
    write_wav(wav, SOUND[::-1], subtype="FLOAT")
    assert first.items() < copies().items()


def test_sound_that_is_absent_empty_or_not_sound_still_gives_a_page(tmp_path, logged):
    (tmp_path / "text.mp3").write_text("not sound")
    write_wav(tmp_path / "empty.wav", silence(0))
    names = ("absent.wav", "text.mp3", "empty.wav")
    write_results([line_with_names(tmp_path / name, [1], name, None) for name in names], tmp_path / "a.html")
    assert (tmp_path / "a.html").read_text("utf-8").count(">Morvan<") == 3
    assert [name in " ".join(logged()) for name in names[:2]] == [True, True]

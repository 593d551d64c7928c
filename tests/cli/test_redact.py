import av
import numpy as np
import pytest
import soundfile
from results import MAYOR, result
from speech import ffmpeg, noise, write_wav

import speechner
from speechner.audio.reading import duration_of, read_samples
from speechner.export.files import write_results
from speechner.redaction.plan import plan_redaction


@pytest.fixture
def redact(cli, tmp_path):
    speechner.write_manifest(tmp_path / "result.jsonl", [result()])

    def run(source, output, *options, status=0):
        given = ["--output", tmp_path / output, "--result", tmp_path / "result.jsonl"]
        return cli("redact", tmp_path / source, *given, *options, status=status)

    return run


@pytest.mark.parametrize(
    ("name", "subtype", "rate"),
    [
        *(
            ("a.wav", subtype, 44_100)
            for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")
        ),
        ("a.wav", "ULAW", 8000),
        ("a.FLAC", "PCM_24", 48_000),
        ("a.aiff", "PCM_16", 22_050),
    ],
)
def test_every_other_sample_is_unchanged_and_metadata_is_dropped(redact, name, subtype, rate, tmp_path):
    with soundfile.SoundFile(tmp_path / name, "w", rate, 2, subtype) as file:
        file.title = "Morvan"
        file.write(np.random.default_rng(0).uniform(-1, 1, (6 * rate, 2)))
    run = redact(name, f"out-{name}")
    (before, _), (after, its_rate) = (soundfile.read(tmp_path / item) for item in (name, f"out-{name}"))
    before[round(2.4 * rate) : round(3.5 * rate)] = 0
    assert np.array_equal(before, after) and its_rate == rate
    assert soundfile.info(tmp_path / f"out-{name}").subtype == subtype
    assert (
        b"Morvan" in (tmp_path / name).read_bytes()
        and b"Morvan" not in (tmp_path / f"out-{name}").read_bytes()
    )
    assert (
        run.stdout
        == (tmp_path / f"out-{name}.txt").read_text("utf-8")
        == "La maire d'Orléans, [pers.ind], a parlé.\n"
    )


@pytest.mark.parametrize(
    ("source", "output"), [("mp3", "mp3"), ("m4a", "m4a"), ("opus", "opus"), ("mp4", "flac")]
)
def test_a_lossy_file_keeps_its_shape_and_gets_a_tone(redact, source, output, tmp_path):
    clean = write_wav(tmp_path / "clean.wav", noise(6, 0.2))
    ffmpeg("-i", clean, "-ar", 48_000, "-ac", 2, "-metadata", "title=Morvan", tmp_path / f"a.{source}")
    redact(f"a.{source}", f"b.{output}", "--mask=tone", "--margin=0")
    with av.open(tmp_path / f"b.{output}") as container:
        assert (container.streams.audio[0].rate, container.streams.audio[0].channels) == (48_000, 2)
    assert b"Morvan" not in (tmp_path / f"b.{output}").read_bytes()
    assert duration_of(tmp_path / f"b.{output}") == pytest.approx(6, abs=0.06)
    samples = read_samples(tmp_path / f"b.{output}")
    power = np.abs(np.fft.rfft(samples[41_600:52_800])) ** 2
    assert power[695:706].sum() > 0.98 * power.sum() and samples[:30_000].std() > 0.05


def plan(tagged, *types):
    return plan_redaction([result(tagged)], types, 0.1)


def test_nested_and_touching_entities_are_masked_as_their_union():
    assert plan(MAYOR, "loc").text == "La maire d'[loc.adm.town], Lina Morvan, a parlé.\n"
    assert plan(MAYOR, "name.last").stretches == [pytest.approx((2.9, 3.5))]
    assert plan(MAYOR, "func", "loc", "PERS").stretches == [pytest.approx((0.9, 3.5))]


def test_repeats_of_a_name_are_masked_but_not_its_title_or_particle():
    person = "<pers.ind> <title> Monsieur </title> <name.last> Le Dupont </name.last> </pers.ind>"
    found = plan(f"DUPONT et {person} . Monsieur le juge voit dupont , Dupond-Lévy et du pont", "pers")
    assert found.text == "[pers.ind] et [pers.ind]. Monsieur le juge voit [pers.ind], [pers.ind] et du pont\n"
    assert plan("<amount> <val> deux </val> ans </amount> à deux", "amount").text == "[amount] à deux\n"
    assert plan("<PER> Lina Morvan </PER> et Morvan", "per").text == "[PER] et [PER]\n"


def test_a_corrected_textgrid_serves_as_the_result(cli, tmp_path):
    audio = write_wav(tmp_path / "a.wav", noise(6))
    write_results([result()], grid := tmp_path / "a.TextGrid")
    grid.write_text(grid.read_text("utf-8").replace("func.ind", "pers.ind"), "utf-8")
    run = cli("redact", audio, "--result", grid, "--output", tmp_path / "b.wav")
    assert run.stdout == "La [pers.ind], [pers.ind], a parlé.\n"


def test_what_would_lose_the_input_or_leave_names_is_refused(redact, tmp_path):
    content = write_wav(tmp_path / "a.wav", noise(6)).read_bytes()
    (tmp_path / "link.wav").symlink_to(tmp_path / "a.wav")
    assert "also an input" in redact("a.wav", "link.wav", status=2).stderr
    assert "no label or family 'person'" in redact("a.wav", "b.wav", "--types=loc,person", status=2).stderr
    assert "sound alone" in redact("a.wav", "b.mp4", status=2).stderr
    write_wav(tmp_path / "short.wav", noise(1))
    assert "is it this recording's" in redact("short.wav", "b.wav", status=1).stderr
    (tmp_path / "cut.wav").write_bytes(content[:-20_000])
    assert "truncated" in redact("cut.wav", "b.wav", status=1).stderr
    assert (tmp_path / "a.wav").read_bytes() == content and not list(tmp_path.glob("b.*"))
    assert "nothing was masked" in redact("a.wav", "b.wav", "--types=event").stderr

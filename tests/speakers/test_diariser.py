import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import butter, sosfilt
from speech import silence, write_wav
from voices import Dictation, said, timed

from speechner.annotation.transcript import Transcript, Word, concatenate
from speechner.audio.reading import SAMPLE_RATE, Recording, read_samples
from speechner.errors import SpeechnerError, UsageError
from speechner.speakers.diariser import Diariser
from speechner.speakers.options import add_speakers
from speechner.speakers.spectra import cepstra, sounds_like_telephone
from speechner.storage.onnx_graph import writing_graph

SENTENCES = [
    "nous avons repris la ferme de mes parents au début des années soixante",
    "et combien de personnes travaillaient avec vous pendant les moissons",
    "cela dépendait du temps mais les voisins venaient toujours nous aider",
    "vous souvenez vous de la première machine qui est arrivée au village",
]
# Synthetic voices are alike, so each needs over ten seconds to stand clearly apart from the other.
MAN, WOMAN = "fr", "fr+f4"


@pytest.fixture(scope="module")
def diariser():
    return Diariser()


def joined(turns):
    """Turns with no pause between them. Each word holds its true speaker."""
    parts, position = [], 0.0
    for speaker, (samples, transcript) in turns:
        words = tuple(replace(word, speaker=speaker) for word in transcript.words)
        parts.append(Transcript(words).shifted(position))
        position += len(samples) / SAMPLE_RATE
    return np.concatenate([samples for _, (samples, _) in turns]), concatenate(parts)


def conversation(*voices):
    names = {voice: f"speaker{rank}" for rank, voice in enumerate(dict.fromkeys(voices), 1)}
    return joined([(names[voice], said(SENTENCES[at % 4], voice)) for at, voice in enumerate(voices)])


def speakers(transcript):
    return [word.speaker for word in transcript.words]


def found(diariser, samples, truth):
    bare = Transcript(tuple(replace(word, speaker=None) for word in truth.words))
    return speakers(diariser.annotate([bare], [Recording(samples, sample_rate=SAMPLE_RATE)])[0])


def wrong_share(labels, truth):
    return np.mean(np.array(labels) != speakers(truth))


@pytest.mark.parametrize("gain", [1, 0.01])
def test_speakers_change_between_words_with_no_pause_at_any_level(diariser, gain):
    samples, truth = conversation(*[WOMAN, MAN] * 4)
    assert found(diariser, gain * samples, truth) == speakers(truth)


def test_one_voice_is_one_speaker_unless_a_number_is_given(diariser):
    samples, truth = conversation(MAN, MAN, MAN, MAN)
    assert set(found(diariser, samples, truth)) == {"speaker1"}
    assert set(found(Diariser(2), samples, truth)) == {"speaker1", "speaker2"}
    assert set(found(Diariser(1), *conversation(MAN, WOMAN))) == {"speaker1"}


@pytest.mark.parametrize("count", [None, 2])
def test_speakers_keep_their_labels_from_passage_to_passage(count, monkeypatch):
    samples, truth = conversation(*[MAN] * 8, *[WOMAN, MAN] * 2)
    monkeypatch.setattr("speechner.speakers.diariser._PASSAGE_WORDS", 70)
    assert wrong_share(found(Diariser(count), samples, truth), truth) < 0.02


def test_real_voices_are_counted_and_told_apart(diariser, shared):
    clips = sorted(
        (shared / "data/speakers/librispeech-5").glob("*-000[12].flac"),
        key=lambda path: (path.stem[-1], path),
    )
    turns = []
    for rank, path in enumerate(clips):
        samples = read_samples(path)[SAMPLE_RATE // 2 : 6 * SAMPLE_RATE]
        starts = np.arange(0, len(samples) / SAMPLE_RATE - 0.3, 0.3).tolist()
        words = Transcript(tuple(Word("word", start, start + 0.3) for start in starts))
        turns.append((f"speaker{rank % 5 + 1}", (samples, words)))
    samples, truth = joined(turns)
    labels = found(diariser, samples, truth)
    assert len(set(labels)) == 5 and wrong_share(labels, truth) < 0.05


def test_a_telephone_line_is_told_from_a_recording_that_only_lacks_high_frequencies():
    samples = said(SENTENCES[0], MAN)[0]
    filters = [
        butter(10, 3400, fs=SAMPLE_RATE, output="sos"),
        butter(6, 300, "high", fs=SAMPLE_RATE, output="sos"),
    ]
    muffled = sosfilt(filters[0], samples)
    means = [cepstra(sound).mean(axis=0) for sound in (samples, muffled, sosfilt(filters[1], muffled))]
    assert sounds_like_telephone(np.array(means)).tolist() == [False, False, True]


def test_a_part_of_a_file_and_its_nbest_list_get_speakers(diariser, tmp_path):
    samples, truth = conversation(*[MAN, WOMAN] * 4)
    path = write_wav(tmp_path / "a.wav", np.concatenate([silence(12), samples]))
    recording = Recording(path, offset=11.0)
    best = Transcript(tuple(replace(word, speaker=None) for word in truth.shifted(12).words))
    results = diariser.annotate([best, best.sliced(3, 30), best], [recording, recording, None])
    assert [speakers(item) for item in results] == [speakers(truth), speakers(truth)[3:30], speakers(best)]


@pytest.mark.parametrize("count", [None, 5])
@pytest.mark.parametrize(
    "times", [[], [(0, 0)], [(0, 0), (0, 0), (0.5, 90)], [(0.6, 0.7), (None, None), (0, 1)]]
)
def test_few_words_with_odd_times_over_silence_all_get_a_speaker(count, times):
    transcript = Transcript(tuple(Word("oui", start, end) for start, end in times))
    labels = found(Diariser(count), silence(1), transcript)
    assert len(labels) == len(times) and all(labels)


def test_diarisation_does_not_import_torch(diariser):
    diariser.prepare()
    script = (
        "import sys, numpy; from speechner.speakers.options import Diariser; encoder = Diariser().encoder; "
        "encoder.embed([encoder.features(numpy.ones(8000, 'f'))]); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_an_encoder_that_cannot_be_fetched_gives_advice(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path))
    monkeypatch.setattr("speechner.speakers.resemblyzer._installed_checkpoint", lambda: None)
    monkeypatch.setattr("sys.executable", str(tmp_path / "missing"))
    with pytest.raises(SpeechnerError, match="speechner download --speakers auto"):
        Diariser().prepare()


def write_encoder(path, bands):
    """It gives how much each band varies, which is enough to tell two synthetic voices apart."""
    with writing_graph(path) as graph:
        banks = graph.input("banks", np.float32, "batch", "frames", bands)
        graph.output({"embedding": graph("ReduceL2", banks, np.array([1]), keepdims=0)})
    return path


def test_another_encoder_is_given_as_an_onnx_file(tmp_path):
    pytest.importorskip("kaldi_native_fbank")
    samples, truth = conversation(MAN, WOMAN, MAN, WOMAN)
    labels = found(Diariser(2, write_encoder(tmp_path / "a.onnx", 80)), samples, truth)
    assert set(labels) == {"speaker1", "speaker2"}


def test_a_file_that_is_no_speaker_encoder_is_refused(tmp_path):
    (tmp_path / "b.onnx").write_text("not a network")
    with pytest.raises(SpeechnerError, match="not an ONNX file"):
        Diariser(model=tmp_path / "b.onnx").prepare()
    with pytest.raises(SpeechnerError, match="not a speaker encoder"):
        Diariser(model=write_encoder(tmp_path / "a.onnx", 13)).prepare()


@pytest.mark.parametrize(
    ("choice", "model", "message"),
    [
        ("0", None, "from 1 to 100"),
        (-2, None, "from 1 to 100"),
        ("chanels", None, "auto, a number, channels or an RTTM file"),
        (True, None, "auto, a number, channels or an RTTM file"),
        (None, "resemblyzer", "--speakers auto"),
        ("auto", "ecapa", "no speaker model ecapa"),
    ],
)
def test_a_wrong_choice_is_refused_before_any_work(choice, model, message):
    with pytest.raises(UsageError, match=message):
        add_speakers(Dictation({None: timed("oui")}), choice, model)

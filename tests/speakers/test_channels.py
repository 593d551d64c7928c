from dataclasses import replace

import numpy as np
import pytest
from speech import noise, write_wav
from voices import Dictation, said, timed

from speechner.annotation.transcript import Transcript, concatenate
from speechner.audio.reading import SAMPLE_RATE
from speechner.errors import SpeechnerError, UsageError
from speechner.speakers.channels import ChannelRecogniser, merged_by_sentence
from speechner.systems.system import System

QUESTION = "bonjour madame quel est votre numéro de dossier"
ANSWER = "attendez un instant je cherche dans mes papiers"


def placed(text, voice, start):
    samples, transcript = said(text, voice)
    before = round(start * SAMPLE_RATE)
    return np.pad(samples, (before, 9 * SAMPLE_RATE - before - len(samples))), transcript.shifted(start)


def decoded(left, right, *transcripts):
    samples = np.stack([left + noise(9, 1e-4), right + noise(9, 1e-4)[::-1]], axis=1)
    result = System(ChannelRecogniser(Dictation(dict(enumerate(transcripts, 1))))).decode(
        samples, SAMPLE_RATE
    )
    return {
        speaker: " ".join(word.text for word in result.words if word.speaker == speaker)
        for speaker in {word.speaker for word in result.words}
    }


@pytest.mark.parametrize(("leak", "delay", "gain"), [(0.1, 0, 1), (0.4, 0, 1), (0.1, 0.3, 1), (0.2, 0, 0.1)])
def test_what_leaks_from_the_other_channel_is_dropped(leak, delay, gain):
    (one, first), (two, second) = placed(QUESTION, "fr", 0.5), placed(ANSWER, "fr+f3", 4.5)
    shift = round(delay * SAMPLE_RATE)
    left, right = one + leak * np.roll(two, shift), gain * (two + leak * np.roll(one, shift))
    heard = concatenate([first, second.shifted(delay)]), concatenate([first.shifted(delay), second])
    assert decoded(left, right, *heard) == {"channel1": QUESTION, "channel2": ANSWER}


@pytest.mark.parametrize("text", [ANSWER, QUESTION])
def test_a_quiet_speaker_who_talks_over_the_other_is_kept(text):
    (one, first), (two, second) = placed(QUESTION, "fr", 1.0), placed(text, "fr+f3", 1.2)
    assert decoded(one, 0.1 * two, first, second) == {"channel1": QUESTION, "channel2": text}


def test_equal_channels_give_their_words_once_with_a_warning(logged):
    samples, words = placed(QUESTION, "fr", 0.0)
    assert decoded(samples, samples, words, words) == {"channel1": QUESTION}
    assert "--speakers auto" in logged()[0]


def test_a_silent_channel_has_no_speaker():
    samples, words = placed(ANSWER, "fr", 0.0)
    assert decoded(0 * samples, samples, Transcript(), words) == {"channel2": ANSWER}
    assert decoded(0 * samples, 0 * samples, Transcript(), Transcript()) == {}


def test_overlapping_sentences_stay_whole_with_their_entities():
    one = replace(timed("Je pars pour <loc> Le Mans </loc> . Demain ."), language="fr")
    merged = merged_by_sentence([timed("Ah bon ?").shifted(1.5), one])
    assert " ".join(merged.tokens) == "Je pars pour Le Mans . Ah bon ? Demain ."
    assert ([merged.text_of(entity) for entity in merged.entities], merged.language) == (["Le Mans"], "fr")


def test_a_file_that_cannot_be_split_fails_alone(tmp_path):
    mono = write_wav(tmp_path / "mono.wav", noise(1))
    stereo = write_wav(tmp_path / "stereo.wav", np.stack([noise(1), noise(1)], axis=1))
    system = System(ChannelRecogniser(Dictation({1: Transcript(), 2: timed("oui")})))
    single, missing, good = system.decode_all([mono, tmp_path / "missing.wav", stereo])
    assert "single channel" in str(single) and isinstance(missing, SpeechnerError)
    assert [(word.text, word.speaker) for word in good.words] == [("oui", "channel2")]
    with pytest.raises(UsageError, match="every channel"):
        system.decode(stereo, channel=1)

import numpy as np
import pytest

from speechner.annotation.transcript import Word
from speechner.audio.cutting import FRAME_SECONDS, Phrase
from speechner.audio.levels import FRAME
from speechner.recognisers.whisper.windows import Window


@pytest.fixture
def window():
    """Three phrases of 2.24 s, far apart, each with 1.6 s of speech after 0.32 s."""
    voiced = np.pad(np.ones(50, bool), 10)
    return Window([Phrase(start, np.zeros(70 * FRAME, np.float32), voiced) for start in (0, 100, 200)])


def test_a_word_does_not_hold_the_silence_left_out(window):
    words = window.placed([Word("Bonjour", 0, 1), Word("Martine.", 1, 1.7), Word("Le", 1.7, 2.7)])
    assert (words[0].start, words[1].end) == pytest.approx((0.32, 1.92))
    assert words[2].start == pytest.approx(100.32)


def test_a_number_gets_back_the_time_given_to_its_comma(window):
    _, number = window.placed([Word("Lamoura,", 0.3, 1.9), Word("650,", 3.4, 3.4)])
    assert (number.start, number.end) == pytest.approx((100.32, 101.92))


def test_a_skipped_sentence_is_found(window):
    spans = {"Bonjour": (0, 1), "Martine.": (1, 1.9), "Au": (1.9, 5.4), "revoir.": (5.4, 6.4)}
    words = window.placed([Word(text, *span) for text, span in spans.items()])
    ((phrase,),) = window.missed(words)
    assert (phrase.start, phrase.duration) == pytest.approx((100, 70 * FRAME_SECONDS))

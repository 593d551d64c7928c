"""Which passages Whisper hears again, and what is kept of its words. Both models are scripted."""

from dataclasses import replace

import numpy as np
import pytest
from speech import silence, speak

from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import Transcript, join_words
from speechner.audio.cutting import Phrase
from speechner.audio.reading import SAMPLE_RATE, Recording
from speechner.errors import SpeechnerError
from speechner.languages.detection import foreign_words, likeliest_language
from speechner.recognisers.catalogue import open_recogniser
from speechner.recognisers.parakeet.doubts import Doubt, doubt_about
from speechner.recognisers.parakeet.joining import joined
from speechner.recognisers.parakeet.passages import Passage
from speechner.recognisers.parakeet.retries import heard_with_retries
from speechner.recognisers.parakeet.revision import revised
from speechner.recognisers.recognition import ModelError, Recognition, Request


def words_of(text, start=0.0, confidence=0.95, **unsure):
    return tuple(
        replace(
            word,
            start=start + rank / 4,
            end=start + (rank + 1) / 4,
            confidence=unsure.get(word.text, confidence),
        )
        for rank, word in enumerate(tokenise(text))
    )


def passage(text, start=0.0, missed=0.0, narrowband=False, **confidences):
    words = words_of(text, start, **confidences)
    end = words[-1].end if words else start + 2
    return Passage(start, end, words, end - start, missed, narrowband)


@pytest.mark.parametrize(
    ("heard", "doubt"),
    [
        (passage("La mairie de Brest ouvre demain."), None),
        (passage("On a regardé Game of Thrones hier soir."), None),
        (passage("La mairie ouvre when il fait beau."), Doubt.PASSAGE),
        (passage("Eu não sei onde fica a estação de comboios desta cidade."), Doubt.PASSAGE),
        (passage("La mairie ouvre demain.", missed=2.0), Doubt.PASSAGE),
        (passage("La mairie ouvre demain.", confidence=0.5), Doubt.PASSAGE),
        (passage(""), Doubt.PASSAGE),
        (passage("Quatre.", confidence=0.6), None),
        (passage("Voici madame Morvan qui arrive.", Morvan=0.3), Doubt.NAME),
        (passage("Voici Lina Morvan qui arrive.", Lina=0.6, Morvan=0.6), Doubt.NAME),
        (passage("Voici madame Morvan qui arrive.", Voici=0.3), None),
        (passage("Voici madame Morvan qui arrive.", Morvan=0.7), None),
        (passage("Voici madame Morvan qui arrive.", Morvan=0.7, narrowband=True), Doubt.NAME),
    ],
)
def test_what_is_doubtful(heard, doubt):
    assert doubt_about(heard, "fr") is doubt


@pytest.mark.parametrize(
    ("text", "language"),
    [("Sept.", "fr"), ("Five", "en"), ("Rue des Lilas", "fr"), ("Guten Morgen, ich bin schon da.", "de")],
)
def test_the_language_is_told_from_a_few_words(text, language):
    assert likeliest_language(text) == language


def test_small_words_are_foreign_only_in_a_language_that_has_rules():
    assert foreign_words(["to", "jest", "dom"], "pl") == []
    assert foreign_words(["he", "said", "je", "pars"], "en") == ["je"]


@pytest.mark.parametrize(
    ("before", "pause", "after", "text"),
    [
        ("Il parle de.", 0.3, "La ville dort.", "Il parle de la ville dort."),
        ("Ils jouent.", 0.3, "entre eux.", "Ils jouent entre eux."),
        ("Il arrive.", 0.05, "Avec sa fille.", "Il arrive avec sa fille."),
        ("Il arrive.", 0.5, "Elle part.", "Il arrive. Elle part."),
        ("Il arrive", 2.0, "Elle part.", "Il arrive. Elle part."),
        ("Il va vers", 0.3, "Le Havre.", "Il va vers Le Havre."),
        ("Il parle à", 2.0, "Lina.", "Il parle à Lina."),
        ("Les pommes tombent,", 0.3, "Pommes et poires.", "Les pommes tombent, pommes et poires."),
    ],
)
def test_punctuation_is_mended_at_a_cut(before, pause, after, text):
    first = passage(before)
    assert join_words(joined([first, passage(after, first.end + pause)], "fr")) == text


@pytest.mark.parametrize(
    ("heard", "text"),
    [("Sept.", "7."), ("Oui.", "Oui."), ("Premier.", "Premier."), ("Sept ans.", "Sept ans.")],
)
def test_a_number_said_alone_is_not_written_like_an_abbreviation(heard, text):
    assert join_words(joined([passage(heard)], "fr")) == text


def test_a_surer_name_replaces_a_like_one_and_covers_its_time():
    own = passage("Il vit à Saint Malot, je crois.", Malot=0.3)
    found = revised(own, words_of("Il dit à Saint-Malo je crois Dupont", 7.0), Doubt.NAME).words
    assert join_words(found) == "Il vit à Saint-Malo, je crois."
    assert (found[3].start, found[3].end) == (own.words[3].start, own.words[4].end)


@pytest.mark.parametrize(
    ("others", "doubt"),
    [
        (words_of("Il vit à Kerlouan je crois", Kerlouan=0.99), Doubt.NAME),
        (words_of("Il vit à Malo je crois", Malo=0.2), Doubt.NAME),
        (words_of("Merci à tous et à bientôt", confidence=0.2), Doubt.PASSAGE),
        (words_of("Il vit"), Doubt.PASSAGE),
        ((), Doubt.PASSAGE),
    ],
)
def test_unlike_unsure_or_missing_words_replace_nothing(others, doubt):
    own = passage("Il vit à Malot, je crois.", Malot=0.3)
    assert revised(own, others, doubt).words == own.words


@pytest.mark.parametrize(("longest_heard", "text"), [(12, "oui"), (4.5, "oui oui oui oui"), (0, "")])
def test_speech_left_without_words_is_heard_again_in_shorter_pieces(longest_heard, text):
    samples = np.random.default_rng(0).normal(size=512 * 360).astype(np.float32)
    for dip in (90, 180, 270):
        samples[512 * (dip - 1) : 512 * (dip + 2)] = 0
    sizes = []

    def hear(groups):
        sizes.extend(phrase.duration for (phrase,) in groups)
        return [
            passage("oui", each.start) if each.duration < longest_heard else passage("", missed=each.duration)
            for (each,) in groups
        ]

    (found,) = heard_with_retries([[Phrase(0.0, samples, np.ones(360, bool))]], hear, "fr")
    assert join_words(found.words) == text
    assert sum(sizes) <= 4 * len(samples) / SAMPLE_RATE


GOOD, SLID, MENDED = (
    "La mairie ouvre demain.",
    "La mairie is ouverte demain.",
    "La mairie est ouverte demain.",
)


class Scripted:
    """The default recogniser, whose Parakeet says the next of `texts` for each passage."""

    def __init__(self, monkeypatch, *texts, confidence=0.95, **options):
        self.recogniser, self.calls = open_recogniser(**options), []
        parakeet, whisper, remaining = self.recogniser.parakeet, self.recogniser.whisper, iter(texts)

        def hear(groups, *_):
            return [passage(next(remaining), group[0].start, confidence=confidence) for group in groups]

        def hear_again(passages, language):
            self.calls.append(len(passages))
            return [list(words_of(MENDED, phrases[0].start)) for phrases in passages]

        def hear_whole(recording, language):
            self.calls.append("whole")
            return Recognition(Transcript(words_of("konnichiwa"), language=language or "ja"), 1.0)

        monkeypatch.setattr(parakeet, "_heard", hear)
        monkeypatch.setattr(whisper, "load", lambda: self.calls.append("load"))
        monkeypatch.setattr(whisper, "is_loaded", lambda: "load" in self.calls)
        monkeypatch.setattr(whisper, "words_of", hear_again)
        monkeypatch.setattr(whisper, "transcribe", hear_whole)

    def __call__(self, *languages):
        clip = np.concatenate([speak("La mairie de Brest ouvre demain matin."), silence(1)])
        requests = [Request(Recording(clip, sample_rate=SAMPLE_RATE), language) for language in languages]
        return list(self.recogniser.recognise(requests))


def offline(*_):
    raise ModelError("the model is not in the cache")


def test_whisper_is_not_loaded_when_nothing_is_doubtful(monkeypatch):
    hear = Scripted(monkeypatch, GOOD)
    (found,) = hear(None)
    assert (found.transcript.text, found.transcript.language, hear.calls) == (GOOD, "fr", [])
    assert found.recogniser == "nvidia/parakeet-tdt-0.6b-v3"


def test_doubtful_passages_of_several_recordings_are_heard_together(monkeypatch):
    hear = Scripted(monkeypatch, SLID, GOOD, SLID)
    found = hear("fr", "fr", "fr")
    assert [each.transcript.text for each in found] == [MENDED, GOOD, MENDED]
    assert [each.recogniser.endswith("+openai/whisper-large-v3-turbo") for each in found] == [
        True,
        False,
        True,
    ]
    assert hear.calls == ["load", 2]


def test_a_language_that_parakeet_lacks_goes_to_whisper_in_its_turn(monkeypatch):
    hear = Scripted(monkeypatch, SLID, GOOD)
    assert [each.transcript.text for each in hear("fr", "ja", "fr")] == [MENDED, "konnichiwa", GOOD]


def test_unsure_words_with_no_language_given_go_to_whisper_whole(monkeypatch):
    (found,) = Scripted(monkeypatch, "Con ni chi va o gen qui des ka.", confidence=0.4)(None)
    assert (found.transcript.text, found.transcript.language) == ("konnichiwa", "ja")


def test_offline_with_only_whisper_it_is_used_with_a_notice(monkeypatch, logged):
    hear = Scripted(monkeypatch)
    monkeypatch.setattr(hear.recogniser.parakeet, "_heard", offline)
    monkeypatch.setattr(hear.recogniser.whisper, "is_cached", lambda: True)
    assert [each.transcript.text for each in hear("fr", "fr")] == ["konnichiwa"] * 2
    assert str(logged()).count("Whisper is used alone") == 1


def test_offline_with_only_parakeet_its_words_are_kept_with_a_notice(monkeypatch, logged):
    hear = Scripted(monkeypatch, SLID, SLID)
    monkeypatch.setattr(hear.recogniser.whisper, "load", offline)
    assert [each.transcript.text for each in hear("fr", "fr")] == [SLID, SLID]
    assert str(logged()).count("Parakeet is used alone") == 1


def test_offline_with_neither_it_stops(monkeypatch):
    hear = Scripted(monkeypatch)
    monkeypatch.setattr(hear.recogniser.parakeet, "_heard", offline)
    monkeypatch.setattr(hear.recogniser.whisper, "is_cached", lambda: False)
    with pytest.raises(SpeechnerError, match="not in the cache"):
        hear("fr")
